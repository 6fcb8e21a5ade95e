/** Splits a batch of runs into queues that can be applied side by side. */
import type { Run } from '@crowsnest/contracts';
import { chunkByLimits } from '@crowsnest/utils';
import { getAliases } from '../domain/repo/aliases';

/** Runs that have the same name, id and token patterns, and so belong to one repository. */
export interface RunQueue {
  readonly aliases: readonly string[];
  readonly runs: Run[];
}

export const MAX_RUNS_PER_TRANSACTION = 250;
/**
 * These limit how much one round holds in memory, and how long it keeps requests waiting. What a small round allocates
 * is also freed before the garbage collector has to move it.
 */
const MAX_QUEUES_PER_ROUND = 100;
const MAX_RUNS_PER_ROUND = 500;

/** A run never overtakes an earlier one that shares its name or id, because on a tie the later arrival wins. */
export function groupIntoQueues(runs: readonly Run[]): RunQueue[] {
  const queues: RunQueue[] = [];
  const latestByAlias = new Map<string, { key: string; queue: RunQueue }>();
  for (const run of runs) {
    const aliases = getAliases(run);
    const key = [...aliases, ...(run.allowedRepos ?? [])].join('\n');
    const [first, ...others] = aliases.map((alias) => latestByAlias.get(alias));
    if (first?.key === key && others.every((other) => other === first)) {
      first.queue.runs.push(run);
    } else {
      const created = { key, queue: { aliases, runs: [run] } };
      queues.push(created.queue);
      for (const alias of aliases) latestByAlias.set(alias, created);
    }
  }
  return queues;
}

/** Returns the queues to apply next, side by side. */
export function selectRound(queues: readonly RunQueue[]): RunQueue[] {
  const candidates = withoutOverlap(queues, ({ aliases }) => aliases).slice(0, MAX_QUEUES_PER_ROUND);
  const [round = []] = chunkByLimits(candidates, {
    max: MAX_RUNS_PER_ROUND,
    sizeOf: ({ runs }) => Math.min(runs.length, MAX_RUNS_PER_TRANSACTION),
  });
  return round;
}

/** Leaves out each item that shares a key with any earlier item. */
export function withoutOverlap<T>(items: readonly T[], getKeys: (item: T) => readonly string[]): T[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const keys = getKeys(item);
    const isFree = !keys.some((key) => seen.has(key));
    for (const key of keys) seen.add(key);
    return isFree;
  });
}
