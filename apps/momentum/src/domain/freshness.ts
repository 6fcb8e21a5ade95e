import type { Freshness } from '@crowsnest/contracts';
import { DAY_MS, HOUR_MS } from '@crowsnest/utils';
import { toDayNumber } from './days';

export const DETAIL_TTL_MS = HOUR_MS;
export const LIST_TTL_MS = DAY_MS;
/** How long expired data is still served while GitHub is down or is rate limiting. */
export const MAX_STALE_MS = 7 * DAY_MS;

export function getFreshness(fetchedAt: Date | null, ttlMs: number, now: Date): Freshness {
  if (!fetchedAt) return { fetchedAt: null, ageSeconds: null, isStale: false };
  const ageMs = Math.max(0, now.getTime() - fetchedAt.getTime());
  return { fetchedAt: fetchedAt.toISOString(), ageSeconds: Math.floor(ageMs / 1000), isStale: ageMs >= ttlMs };
}

export function isTooOldToServe(fetchedAt: Date | null, ttlMs: number, now: Date): boolean {
  return getFreshness(fetchedAt, ttlMs + MAX_STALE_MS, now).isStale;
}

/** Up to this age, most of the week that ends with a reading lies within the last 7 days. */
const MAX_CURRENT_READING_DAYS = 3;

/** The change in the week before an older reading is not this week's. */
export function getFirstCurrentDay(now: Date): number {
  return toDayNumber(now) - MAX_CURRENT_READING_DAYS;
}
