import { DAY_MS } from '@crowsnest/utils';

/** Days are counted from 1970, in UTC. */
export function dayOf(instant: Date): number {
  return Math.floor(instant.getTime() / DAY_MS);
}

export function startOf(day: number): Date {
  return new Date(day * DAY_MS);
}

/** The oldest day whose metrics are kept. */
export function firstKeptDay(now: Date, retentionDays: number): number {
  return retentionDays === 0 ? 0 : dayOf(now) - retentionDays;
}
