import type {
  Page,
  IssueMetric as PresentedIssueMetric,
  Release as PresentedRelease,
  StarMetric as PresentedStarMetric,
  SeriesQuery,
  WeeklyStars,
} from '@crowsnest/contracts';
import { stringify } from 'csv-stringify/sync';
import type { Sql } from '../database/database';
import type { IssueMetric, Release, Repository, StarMetric } from '../database/entities';
import { readPage } from '../database/paging';
import { toRelease } from '../storage/releases.store';
import { toStarMetric } from '../storage/star-metrics.store';
import type { WeeklyStarsRow } from '../storage/weekly-stars.store';

export interface Series<Row, Item> {
  readonly name: string;
  readonly source: string;
  readonly time: keyof Row & string;
  readonly toItem: (row: Row) => Item;
  /** The CSV columns after `date` and `repo`, as a map from heading to field. */
  readonly columns: Readonly<Record<string, keyof Item>>;
}

const namedAfterFields = <Field extends string>(...fields: Field[]): Record<string, Field> =>
  Object.fromEntries(fields.map((field) => [field, field]));

export const STARS: Series<StarMetric, PresentedStarMetric> = {
  name: 'stars',
  source: '(SELECT * FROM star_metrics WHERE NOT is_held)',
  time: 'recorded_at',
  toItem: toStarMetric,
  columns: {
    stars: 'starCount',
    ...namedAfterFields(
      'dailyChange',
      'weeklyChange',
      'growthRate',
      'isSpike',
      'isBreakout',
      'isColdStart',
      'isDecline',
      'isBackfilled',
    ),
  },
};

export const WEEKLY_STARS: Series<WeeklyStarsRow, WeeklyStars> = {
  name: 'weekly-stars',
  source: '(SELECT *, week AS id FROM weekly_star_metrics)',
  time: 'recorded_at',
  toItem: (row) => ({
    recordedAt: row.recorded_at.toISOString(),
    starCount: row.star_count,
    isBackfilled: row.origin === 'backfill',
  }),
  columns: { stars: 'starCount', isBackfilled: 'isBackfilled' },
};

export const ISSUES: Series<IssueMetric, PresentedIssueMetric> = {
  name: 'issues',
  source: 'issue_metrics',
  time: 'recorded_at',
  toItem: (row) => ({
    recordedAt: row.recorded_at.toISOString(),
    openCount: row.open_count,
    closedCount: row.closed_count,
    totalCount: row.total_count,
    velocity: row.velocity,
    avgCloseTime: row.avg_close_time,
  }),
  columns: namedAfterFields('openCount', 'closedCount', 'totalCount', 'velocity', 'avgCloseTime'),
};

export const RELEASES: Series<Release, PresentedRelease> = {
  name: 'releases',
  source: 'releases',
  time: 'published_at',
  toItem: toRelease,
  columns: namedAfterFields('publishedAt', 'version', 'tagName', 'name', 'isPrerelease'),
};

export function readSeries<Row, Item>(
  sql: Sql,
  series: Series<Row, Item>,
  { id }: Repository,
  query: SeriesQuery,
): Promise<Page<Item>> {
  const select = `SELECT *, extract(epoch FROM ${series.time}) AS rank, id::text AS tie FROM ${series.source} s WHERE repository_id = $1`;
  return readPage(
    sql,
    { name: `${series.name} ${query.order}`, select, parameters: [id], isDescending: query.order === 'desc' },
    query,
    series.toItem,
  );
}

/** Returns the whole series as CSV. Text that a spreadsheet would run as a formula is prefixed with `'`. */
export async function exportSeries<Row, Item>(
  sql: Sql,
  series: Series<Row, Item>,
  { id, full_name }: Repository,
  { order }: SeriesQuery,
): Promise<string> {
  const source = await sql.query<Row[]>(
    `SELECT * FROM ${series.source} s WHERE repository_id = $1 ORDER BY ${series.time} ${order}`,
    [id],
  );
  const records = source.map((row) => {
    const item = series.toItem(row);
    return [
      (row[series.time] as Date).toISOString().slice(0, 10),
      full_name,
      ...Object.values(series.columns).map((field) => item[field]),
    ];
  });
  return stringify([['date', 'repo', ...Object.keys(series.columns)], ...records], {
    escape_formulas: true,
    cast: { boolean: String, number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
}
