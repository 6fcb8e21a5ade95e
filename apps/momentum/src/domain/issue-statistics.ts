import { DAY_MS, HOUR_MS } from '@crowsnest/utils';
import { mean } from 'es-toolkit';
import { toDayNumber } from './days';
import { keepLatestDays } from './stall';

export interface IssueStatistics {
  readonly open_count: number;
  readonly closed_count: number;
  /** Issues closed per day, in the last week. */
  readonly velocity: number;
  /** In hours, of the issues that were closed in the last week. */
  readonly avg_close_time: number | null;
  /** The days in the last week on which issues were closed. */
  readonly closingDays: readonly number[];
}
interface ClosedIssue {
  readonly createdAt: string;
  readonly closedAt?: string | null;
}

export const VELOCITY_DAYS = 7;

export function getVelocityStart(now: Date): string {
  return new Date(now.getTime() - VELOCITY_DAYS * DAY_MS).toISOString();
}

/** GitHub selects `recent` by the time of update, so it also holds issues that were closed long ago. */
export function computeIssueStatistics(
  open_count: number,
  closed_count: number,
  recent: readonly ClosedIssue[],
  now: Date,
): IssueStatistics {
  const since = Date.parse(getVelocityStart(now));
  const closed = recent.flatMap(({ createdAt, closedAt }) =>
    closedAt && Date.parse(closedAt) >= since ? { createdAt, closedAt } : [],
  );
  const hours = closed.map(({ createdAt, closedAt }) => (Date.parse(closedAt) - Date.parse(createdAt)) / HOUR_MS);
  return {
    open_count,
    closed_count,
    velocity: closed.length / VELOCITY_DAYS,
    avg_close_time: closed.length > 0 ? mean(hours) : null,
    closingDays: keepLatestDays(closed.map(({ closedAt }) => toDayNumber(new Date(closedAt)))),
  };
}
