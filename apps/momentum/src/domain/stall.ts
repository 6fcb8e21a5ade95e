import type { Pause, Stall } from '@crowsnest/contracts';
import { startOfDay } from './days';

/** `unknown` means that it is not archived, and that too little has been read to say more. */
export type StallState = 'unknown' | 'active' | 'stalled' | 'archived';

/** The days on which something happened, in any order. */
export interface ActiveDays {
  readonly releases: readonly number[];
  readonly closings: readonly number[];
}

/** The usual gap is the mean of the last ten gaps between active days, which takes eleven days. */
export const ACTIVE_DAYS_KEPT = 11;
const MIN_DAYS_FOR_USUAL_GAP = 3;
const USUAL_GAPS_TO_STOP = 3;
const MIN_PAUSE_DAYS = 30;
const PAUSE_DAYS_WITHOUT_USUAL_GAP = 90;

/** A repository has stalled if both releases and closings have stopped, and at least one of them used to be regular. */
export function findStall(active: ActiveDays, today: number): Stall | null {
  const releases = keepLatestDays(active.releases);
  const closings = keepLatestDays(active.closings);
  if (!hasStopped(releases, today) || !hasStopped(closings, today)) return null;
  const stall = { releases: toPause(releases), closings: toPause(closings) };
  return (stall.releases ?? stall.closings) ? stall : null;
}

/** Channels are notified only of a change that happens while the repository is tracked. */
export function shouldNotifyOfStall(before: StallState | null, after: StallState): after is 'stalled' | 'archived' {
  return after === 'archived' ? before !== null && before !== 'archived' : after === 'stalled' && before === 'active';
}

/** Returns the latest distinct days, oldest first. */
export function keepLatestDays(days: readonly number[]): number[] {
  return [...new Set(days)].sort((a, b) => a - b).slice(-ACTIVE_DAYS_KEPT);
}

function hasStopped(days: readonly number[], today: number): boolean {
  const gap = getUsualGap(days);
  const limit = gap === undefined ? PAUSE_DAYS_WITHOUT_USUAL_GAP : Math.max(MIN_PAUSE_DAYS, USUAL_GAPS_TO_STOP * gap);
  return today - (days.at(-1) ?? -Infinity) >= limit;
}

/** The mean is used, because a few quick fixes after each release would make the median tiny. */
function getUsualGap(days: readonly number[]): number | undefined {
  return days.length < MIN_DAYS_FOR_USUAL_GAP ? undefined : (Number(days.at(-1)) - Number(days[0])) / (days.length - 1);
}

function toPause(days: readonly number[]): Pause | null {
  const usualGapDays = getUsualGap(days);
  return usualGapDays === undefined ? null : { lastAt: startOfDay(Number(days.at(-1))).toISOString(), usualGapDays };
}
