import { randomUUID } from 'node:crypto';
import type { EventResult } from '@crowsnest/bus';
import type { Run } from '@crowsnest/contracts';
import { fitsOneTransaction, type OutboxChange } from '@crowsnest/dynamo';
import { VERSION_CONFLICT, retryOnConflict } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { RulesStore } from '../policy/rules.store';
import { Draft } from '../repos/draft';
import { DraftWriter } from '../repos/draft-writer';
import { idAlias, nameAlias } from '../repos/repo';
import { Snapshots } from '../repos/snapshots';
import { applyRuns, type Circumstances } from './apply-runs';
import { pagesToRead } from './run-memory';
import { RunPagesStore } from './run-pages.store';

/** Runs that give the same name, id and token patterns, and so go to one repository. */
interface Queue {
  readonly aliases: readonly string[];
  readonly runs: Run[];
}

interface Step {
  readonly queue: Queue;
  readonly draft: Draft;
  readonly change: OutboxChange;
  /** Of the queue's first runs. */
  readonly outcomes: readonly EventResult[];
}

const MAX_RUNS_PER_STEP = 250;
/** Bounds what one round holds in memory, and how long it keeps requests waiting. */
const MAX_QUEUES_PER_ROUND = 100;

@Injectable()
export class RunsService {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly rules: RulesStore,
    private readonly runPages: RunPagesStore,
    private readonly writer: DraftWriter,
  ) {}

  /** Each repository is written once for all its runs. Safe to repeat, and to run on many replicas. */
  async apply(runs: readonly Run[], now = new Date()): Promise<EventResult[]> {
    const done: EventResult[] = [];
    let queues = queuesOf(runs);
    while (queues.length > 0) {
      const round = withoutOverlap(queues, ({ aliases }) => aliases).slice(0, MAX_QUEUES_PER_ROUND);
      await retryOnConflict(() => this.advance(round, now, done));
      queues = queues.filter((queue) => queue.runs.length > 0);
    }
    return done;
  }

  /** Takes one step for each queue, and drops the runs that it committed. */
  private async advance(
    queues: readonly Queue[],
    now: Date,
    done: EventResult[],
  ): Promise<typeof VERSION_CONFLICT | undefined> {
    const steps = await this.planRound(queues, now);
    const writing = steps.filter(({ change }) => change.writes.length > 0);
    // Whether the write is lost, or its outcome unknown, the next try must read the store.
    for (const { queue } of writing) this.snapshots.forget(queue.aliases);
    const committed = await this.writer.commitEach(writing.map(({ change }) => change));

    const taken = steps.filter(({ change }) => change.writes.length === 0 || committed.has(change));
    for (const { queue, draft, outcomes } of taken) {
      queue.runs.splice(0, outcomes.length);
      done.push(...outcomes);
      this.snapshots.noteCommitted(queue.aliases, draft);
    }
    return taken.length > 0 ? undefined : VERSION_CONFLICT;
  }

  private async planRound(queues: readonly Queue[], now: Date): Promise<Step[]> {
    const [snapshots, rules] = await Promise.all([this.snapshots.read(queues), this.rules.current()]);
    const read = snapshots.map(([queue, snapshot]) => {
      const draft = new Draft(snapshot);
      return { queue, snapshot, holders: queue.aliases.flatMap((alias) => draft.holderOf(alias) ?? []) };
    });
    const ready = withoutOverlap(read, ({ holders }) => holders.map(({ id }) => id));

    const ranges = ready.flatMap(({ queue, holders }) =>
      holders.flatMap(({ id, memory }) =>
        queue.runs.slice(0, MAX_RUNS_PER_STEP).flatMap((run) => pagesToRead(id, memory, run, now.getTime())),
      ),
    );
    const sealedMarks = await this.runPages.read(ranges, now);
    return ready.map(({ queue, snapshot }) =>
      this.plan(queue, { snapshot, sealedMarks, rules, freshId: randomUUID(), now: now.getTime() }),
    );
  }

  private plan(queue: Queue, circumstances: Circumstances, most = MAX_RUNS_PER_STEP): Step {
    const runs = queue.runs.slice(0, most) as [Run, ...Run[]];
    const { draft, outcomes } = applyRuns(runs, circumstances);
    const change = this.writer.prepare(draft);
    return runs.length === 1 || fitsOneTransaction(change)
      ? { queue, draft, change, outcomes }
      : this.plan(queue, circumstances, Math.ceil(runs.length / 2));
  }
}

/** A run never overtakes an earlier one that shares its name or id, since on a tie the later wins. */
function queuesOf(runs: readonly Run[]): Queue[] {
  const queues: Queue[] = [];
  const latest = new Map<string, { kind: string; queue: Queue }>();
  for (const run of runs) {
    const aliases = [nameAlias(run.repo), idAlias(run)].filter((alias) => alias !== undefined);
    const kind = [...aliases, ...(run.allowedRepos ?? [])].join('\n');
    const [first, ...others] = aliases.map((alias) => latest.get(alias));
    if (first?.kind === kind && others.every((other) => other === first)) {
      first.queue.runs.push(run);
    } else {
      const opened = { kind, queue: { aliases, runs: [run] } };
      queues.push(opened.queue);
      for (const alias of aliases) latest.set(alias, opened);
    }
  }
  return queues;
}

/** What shares anything with an earlier one waits for a later round. */
function withoutOverlap<T>(candidates: readonly T[], touches: (candidate: T) => readonly string[]): T[] {
  const taken = new Set<string>();
  return candidates.filter((candidate) => {
    const keys = touches(candidate);
    const isFree = !keys.some((key) => taken.has(key));
    for (const key of keys) taken.add(key);
    return isFree;
  });
}
