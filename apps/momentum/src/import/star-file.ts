import { ApiError, isSameName, LIMITS, parseGithubRepoName, truncate, type ImportQuery } from '@crowsnest/contracts';
import { groupBy } from '@crowsnest/utils';
import { partition } from 'es-toolkit';
import type { StarReading } from '../domain/signals';
import { parseCount, parseDate, type AmbiguousDate } from './cells';
import { findHeader, type Column } from './csv-header';
import { forEachRow, type CsvRow } from './csv-rows';
import type { TextSource } from './upload';

export interface RepoHistory {
  /** The spelling that the file uses on the latest day. */
  readonly name: string;
  /** At most one reading for each day. */
  readonly readings: StarReading[];
  /** The readings from before the first day that is kept. */
  readonly olderReadings: StarReading[];
}

interface SeenDate {
  readonly date: number | AmbiguousDate;
  /** The first row that has this date. */
  readonly row: CsvRow;
}

const STARS_RANGE = 2 ** 31;
const TOTAL_LABEL = /^((grand )?totals?|sum):?$/i;

/** A validated file of star counts, held in memory at 8 bytes a row. */
export class StarFile {
  /** The number of rows, not counting a closing row of totals. */
  rows = 0;
  /** The line of the closing row of totals, if there is one. */
  totalLine?: number;
  /** Each row is packed into one number: the index of its date, and its star count. */
  private readonly byName = new Map<string, number[]>();
  private readonly dateIndexes = new Map<string | number, number>();
  private readonly dates: SeenDate[] = [];
  private days: number[] = [];

  /** Throws at the first bad row. */
  static async read(text: TextSource, { dateFormat, repo }: ImportQuery, today: number): Promise<StarFile> {
    const file = new StarFile();
    const header = await findHeader(text, repo !== undefined);
    let total: CsvRow | undefined;
    await forEachRow(text, header, (row) => {
      // Anywhere but at the end, such a row is an error.
      if (total) file.add(total, repo);
      total = TOTAL_LABEL.test(row.date || row.repo) ? row : undefined;
      if (!total) file.add(row, repo);
    });
    file.totalLine = total?.line;
    if (file.rows === 0) throw new ApiError('bad-input', 'The file has no rows under its header.');
    file.days = resolveDays(file.dates, dateFormat, header.usualDateFormat, today);
    return file;
  }

  /** If several rows have the same repository and day, the highest count is used, so that row order never matters. */
  *histories(firstDay: number): Generator<RepoHistory & { rows: number; tooOld: number }> {
    for (const spellings of groupBy(this.byName, ([name]) => name.toLowerCase()).values()) {
      const rows = spellings.flatMap(([name, packed]) =>
        packed.map((row) => ({
          name,
          day: Number(this.days[Math.floor(row / STARS_RANGE)]),
          stars: row % STARS_RANGE,
        })),
      );
      rows.sort((a, b) => a.day - b.day || a.stars - b.stars);
      const distinct = rows.filter(({ day }, index) => day !== rows[index + 1]?.day);
      const [readings, olderReadings] = partition(distinct, ({ day }) => day >= firstDay);
      const tooOld = rows.filter(({ day }) => day < firstDay).length;
      yield { name: distinct.at(-1)?.name ?? '', readings, olderReadings, rows: rows.length, tooOld };
    }
  }

  private add(row: CsvRow, requestedRepo: string | undefined): void {
    const date = this.getDateIndex(row);
    const given = row.repo || (requestedRepo ?? '');
    const name = this.byName.has(given) ? given : parseGithubRepoName(given);
    if (!name) throw cellError(row, 'repo', 'must be owner/name');
    if (requestedRepo && !isSameName(name, requestedRepo))
      throw cellError(row, 'repo', `is not ${requestedRepo}, which the request names`);
    const stars = parseCount(row.stars);
    if (stars === undefined) throw cellError(row, 'stars', 'must be a whole number, 0 or more');
    const rows = this.byName.get(name) ?? [];
    if (rows.push(date * STARS_RANGE + stars) === 1 && this.byName.set(name, rows).size > LIMITS.reposPerImport) {
      throw new ApiError('too-large', `The file is over the limit of ${LIMITS.reposPerImport} repositories.`);
    }
    this.rows++;
  }

  private getDateIndex(row: CsvRow): number {
    const known = this.dateIndexes.get(row.date);
    if (known !== undefined) return known;
    const date = parseDate(row.date);
    if (date === undefined) throw cellError(row, 'date', 'must be a date such as 2025-01-28');
    const dateKey = typeof date === 'number' ? date : `= ${date.DMY} ${date.MDY}`;
    const index = this.dateIndexes.get(dateKey) ?? this.dates.push({ date, row }) - 1;
    this.dateIndexes.set(dateKey, index);
    // With a time of day, every row's text may differ.
    if (!row.date.includes(':')) this.dateIndexes.set(row.date, index);
    return index;
  }
}

/** A file uses one order of day and month throughout, so a single 28/01 decides it for all dates. */
function resolveDays(
  dates: readonly SeenDate[],
  requestedOrder: ImportQuery['dateFormat'],
  usualOrder: ImportQuery['dateFormat'],
  today: number,
): number[] {
  const ambiguous = dates.flatMap(({ date }) => (typeof date === 'number' ? [] : date));
  const decisive = ambiguous.find(({ DMY, MDY }) => DMY === undefined || MDY === undefined);
  const order = requestedOrder ?? (decisive ? (decisive.DMY === undefined ? 'MDY' : 'DMY') : usualOrder);
  return dates.map(({ date, row }) => {
    if (typeof date !== 'number' && !order && date.DMY !== date.MDY) {
      throw cellError(row, 'date', 'could be day first or month first: set dateFormat to DMY or MDY');
    }
    const day = typeof date === 'number' ? date : date[order ?? 'DMY'];
    if (day === undefined)
      throw cellError(
        row,
        'date',
        `is not a date in the order ${order}, which ${requestedOrder ? 'dateFormat sets' : 'other rows have'}`,
      );
    // Allow one more day, for time zones that are ahead of UTC.
    if (day > today + 1) throw cellError(row, 'date', 'is in the future');
    return day;
  });
}

function cellError(row: CsvRow, field: Column, rule: string): ApiError {
  const message = row[field] === '' ? 'is empty' : `${JSON.stringify(truncate(row[field], 60))} ${rule}`;
  return new ApiError('bad-input', `Line ${row.line}, column ${field}: ${message}. Nothing was imported.`, [
    { line: row.line, field, message },
  ]);
}
