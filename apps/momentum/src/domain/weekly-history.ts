import { sum } from 'es-toolkit';
import { toWeekNumber } from './days';
import type { StarReading } from './signals';

/** The stars that were given on each day of a week, from its Sunday on. */
export interface GainsOfWeek {
  readonly firstDay: number;
  readonly gains: readonly number[];
}

/** How far back GitHub's history has been read. */
export interface BackfillPosition {
  readonly nextPage: number;
  /** The oldest week that has been read, and the count at its start. */
  readonly week: number;
  readonly stars: number;
}

/**
 * Goes back through one page of history, newest week first, and returns the count at the end of each week that is over.
 * When a new week begins, pages shift, and so a page may repeat weeks that have been read.
 */
export function readWeeks(
  position: BackfillPosition,
  page: readonly GainsOfWeek[],
  today: number,
): { readings: StarReading[]; position: BackfillPosition } {
  let { week, stars } = position;
  const readings: StarReading[] = [];
  for (const { firstDay, gains } of page) {
    if (toWeekNumber(firstDay) >= week) continue;
    const lastDay = firstDay + 6;
    if (lastDay < today) readings.push({ day: lastDay, stars });
    week = toWeekNumber(firstDay);
    stars = Math.max(0, stars - sum(gains));
  }
  return { readings, position: { nextPage: position.nextPage + 1, week, stars } };
}
