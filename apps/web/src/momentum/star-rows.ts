/** Lays out star histories as the rows of a chart. */
import type { StarMetric, TrackedRepository, WeeklyStars } from '@crowsnest/contracts';
import { range } from 'es-toolkit';
import type { ChartRow } from '../ui/charts';
import { DAY_MS, toDate } from './days';

export interface History {
  readonly repository: TrackedRepository;
  readonly daily: readonly StarMetric[];
  readonly weekly: readonly WeeklyStars[];
}

export interface View {
  /** The last days to show, or by age the first. */
  readonly days: number;
  readonly isByAge: boolean;
  readonly isLog: boolean;
}

export interface StarRows {
  readonly isWeekly: boolean;
  /** The value of each history is under `of0`, `of1` and so on. By age, `date` holds the age in days. */
  readonly totals: ChartRow[];
  /** Gains a day, or a week if the rows are weeks. */
  readonly gains: ChartRow[];
}

interface Point {
  readonly day: number;
  readonly stars: number;
  readonly gain: number | null;
}

/** Day 0 was a Thursday, and weeks begin on Sunday. */
const FIRST_SUNDAY = 3;

const toDay = (instant: string | number): number => Math.floor(new Date(instant).getTime() / DAY_MS);

/** Rows are days, unless the view reaches back to weeks that have no daily counts. */
export function toStarRows(histories: readonly History[], { days, isByAge, isLog }: View, now: number): StarRows {
  const getOrigin = ({ repository: { repoCreatedAt }, weekly }: History): number =>
    Math.min(...[repoCreatedAt, weekly[0]?.recordedAt].flatMap((instant) => (instant ? toDay(instant) : [])));
  const isShown = (history: History, day: number): boolean =>
    isByAge ? day - getOrigin(history) <= days : day >= toDay(now) - days;
  const isWeekly = histories.some((history) => {
    const firstDaily = toDay(history.daily[0]?.recordedAt ?? now + DAY_MS);
    const hasOlder = history.weekly.some(
      ({ recordedAt }) => toDay(recordedAt) < firstDaily && isShown(history, toDay(recordedAt)),
    );
    return hasOlder && (isByAge || days > 90 || history.daily.length === 0);
  });

  const step = isWeekly ? 7 : 1;
  const byRow = histories.map((history) => {
    const origin = isByAge ? getOrigin(history) : FIRST_SUNDAY;
    const points = (isWeekly ? toWeeklyPoints : toDailyPoints)(history).filter(({ day }) => isShown(history, day));
    return new Map(points.map((point) => [Math.floor((point.day - origin) / step), point]));
  });
  const used = byRow.flatMap((points) => [...points.keys()]);
  const indexes = used.length === 0 ? [] : range(Math.min(...used), Math.max(...used) + 1);
  const toRows = (getValue: (point: Point) => number | null): ChartRow[] =>
    indexes.map((index) => ({
      date: isByAge ? String(index * step) : toDate(new Date((FIRST_SUNDAY + index * step) * DAY_MS).toISOString()),
      ...Object.fromEntries(
        byRow.map((points, number) => {
          const point = points.get(index);
          return [`of${number}`, point ? getValue(point) : null];
        }),
      ),
    }));
  return {
    isWeekly,
    totals: toRows(({ stars }) => (isLog && stars === 0 ? null : stars)),
    gains: toRows(({ gain }) => gain),
  };
}

function toDailyPoints({ daily }: History): Point[] {
  return daily.map(({ recordedAt, starCount, dailyChange }) => ({
    day: toDay(recordedAt),
    stars: starCount,
    gain: dailyChange,
  }));
}

function toWeeklyPoints({ weekly }: History): Point[] {
  return weekly.map(({ recordedAt, starCount }, index) => {
    const day = toDay(recordedAt);
    const previous = weekly[index - 1];
    // A gain is spread over a gap, but that of an unfinished week is not scaled up.
    const gain = previous
      ? (7 * (starCount - previous.starCount)) / Math.max(7, day - toDay(previous.recordedAt))
      : null;
    return { day, stars: starCount, gain };
  });
}
