import { AGE_QUALIFIER } from '@crowsnest/contracts';
import { startOfDay, toDayNumber } from './days';

const DAYS_BY_UNIT: Readonly<Record<string, number>> = { d: 1, w: 7, m: 30, y: 365 };

/** Turns `age:<90d` into GitHub's `created:>DATE`. */
export function replaceAgeQualifiers(search: string, now: Date): string {
  return search.replace(AGE_QUALIFIER, (_, comparison: string, count: string, unit: string) => {
    const day = Math.max(0, toDayNumber(now) - Number(count) * Number(DAYS_BY_UNIT[unit.toLowerCase()]));
    return `created:${comparison === '<' ? '>' : '<'}${startOfDay(day).toISOString().slice(0, 10)}`;
  });
}
