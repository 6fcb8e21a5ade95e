import { DAY_MS } from '@crowsnest/utils';

/** Days are counted from 1970, in UTC. */
export function toDayNumber(instant: Date): number {
  return Math.floor(instant.getTime() / DAY_MS);
}

export function startOfDay(day: number): Date {
  return new Date(day * DAY_MS);
}

/** The oldest day whose metrics are kept. */
export function getFirstRetainedDay(now: Date, retentionDays: number): number {
  return retentionDays === 0 ? 0 : toDayNumber(now) - retentionDays;
}

/** Weeks begin on Sunday, as GitHub's do. Day 0 was a Thursday. */
export function toWeekNumber(day: number): number {
  return Math.floor((day + 4) / 7);
}
