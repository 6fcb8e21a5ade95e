import { LIMITS, truncate } from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';
import type { WorkflowRef } from '../workflows/workflow-state';

type Counts = Record<string, number>;

/** What happened on one UTC day, by the runs' own times. */
export interface Tally {
  runs: number;
  failures: number;
  episodes: number;
  /** By seconds, to three significant digits, which bounds their number. */
  recoveries?: Counts;
  /** By `[repo, source, workflow]` as JSON. */
  flakes?: Counts;
}

/** By date. */
export type Tallies = Record<string, Tally>;

export interface JournalEntry {
  readonly team: string | null;
  readonly tallies: Tallies;
}

const MAX_FLAKY_WORKFLOWS = 100;
/** Of recoveries and flakes in a repository's state, which every run rewrites. */
const MAX_KEYS_KEPT = 20;

export function emptyTally(): Tally {
  return { runs: 0, failures: 0, episodes: 0 };
}

/** A time ahead of the clock counts today, and one beyond the figures' reach not at all. */
export function tallyOn(at: string, now: string, gain: Partial<Tally>): Tallies {
  const [date, today] = [at.slice(0, 10), now.slice(0, 10)];
  if (date < today && Date.parse(now) - Date.parse(at) > LIMITS.historyDays * DAY_MS) return {};
  return { [date < today ? date : today]: addTally(emptyTally(), gain) };
}

export function recoveryOf(seconds: number): Partial<Tally> {
  return { recoveries: { [Number(seconds.toPrecision(3))]: 1 } };
}

export function flakeOf(repo: string, { source, workflowId, workflowName }: WorkflowRef): Counts {
  const name = workflowName ?? workflowId;
  return { [JSON.stringify([repo, truncate(source, 40), name ? truncate(name, 100) : null])]: 1 };
}

/** Adds into the first, and returns it. */
export function addTally(
  total: Tally,
  { runs = 0, failures = 0, episodes = 0, recoveries, flakes }: Partial<Tally>,
): Tally {
  total.runs += runs;
  total.failures += failures;
  total.episodes += episodes;
  if (recoveries) total.recoveries = addCounts(total.recoveries ?? {}, recoveries);
  if (flakes) total.flakes = addCounts(total.flakes ?? {}, flakes);
  return total;
}

/** Adds into the first, and returns it. */
export function addTallies(total: Tallies, more: Tallies): Tallies {
  for (const [date, tally] of Object.entries(more)) addTally((total[date] ??= emptyTally()), tally);
  return total;
}

/** Highest first. */
export function topOf(counts: Counts, most: number): [string, number][] {
  return Object.entries(counts)
    .sort(([a, ofA], [b, ofB]) => ofB - ofA || (a < b ? -1 : 1))
    .slice(0, most);
}

export function withinBounds(tally: Tally): Tally {
  return { ...tally, flakes: tally.flakes && Object.fromEntries(topOf(tally.flakes, MAX_FLAKY_WORKFLOWS)) };
}

/** The latest day stays in a repository's state while it is small. */
export function splitTallies(all: Tallies): { kept: Tallies; sealed?: Tallies } {
  const days = Object.entries(all).sort(([a], [b]) => (a < b ? -1 : 1));
  const { recoveries = {}, flakes = {} } = days.at(-1)?.[1] ?? {};
  const kept = Object.keys(recoveries).length + Object.keys(flakes).length <= MAX_KEYS_KEPT ? days.splice(-1) : [];
  return { kept: Object.fromEntries(kept), sealed: days.length > 0 ? Object.fromEntries(days) : undefined };
}

function addCounts(total: Counts, more: Counts): Counts {
  for (const [key, count] of Object.entries(more)) total[key] = (total[key] ?? 0) + count;
  return total;
}
