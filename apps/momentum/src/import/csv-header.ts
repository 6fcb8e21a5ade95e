import { ApiError, normalizeKey, parseGithubRepoName, type ImportQuery } from '@crowsnest/contracts';
import type { Options } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { isJavascriptDate } from './cells';
import type { TextSource } from './upload';

export type Column = 'date' | 'repo' | 'stars';

export interface Header {
  readonly delimiter: string;
  /** Rows begin after this line. It is 0 if the file has no header row. */
  readonly line: number;
  readonly width: number;
  /** The index of each column. That of `repo` is -1 if the file has no such column. */
  readonly indexes: Record<Column, number>;
  /** The order of day and month that the program which writes these columns uses. */
  readonly usualDateFormat?: ImportQuery['dateFormat'];
}

/** The accepted headings of each column, in order of preference. */
export const HEADINGS: Record<Column, string[]> = {
  date: ['date', 'day', 'recordedat'],
  repo: ['repo', 'repository', 'fullname'],
  stars: ['stars', 'starcount', 'stargazerscount', 'stargazers', 'totalstars'],
};
const DELIMITERS = [',', ';', '\t', '|'];
const MAX_LINES_ABOVE_HEADER = 50;

export function getParserOptions(delimiter: string): Options {
  return {
    delimiter,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: delimiter !== '\t',
    record_delimiter: ['\r\n', '\n', '\r'],
    max_record_size: 1_000_000,
  };
}

/** `hasRepo` is true if the request names the repository, so that the file need not. */
export async function findHeader(text: TextSource, hasRepo: boolean): Promise<Header> {
  let start = '';
  for await (start of text()) break;
  const lines = start.split(/\r\n?|\n/, MAX_LINES_ABOVE_HEADER);
  const readCells = (index: number, delimiter: string): string[] => {
    const options = { ...getParserOptions(delimiter), to: 1, skip_records_with_error: true };
    return parse(lines.slice(index).join('\n'), options)[0] ?? [];
  };
  const headers = lines.flatMap((_, index) =>
    DELIMITERS.flatMap((delimiter): Header | [] => {
      const cells = readCells(index, delimiter);
      if (!isStarHistoryRow(cells)) return readHeadings(cells, delimiter, index + 1) ?? [];
      // A damaged row above this one must get an error, and not be skipped as a title.
      const line = lines.findIndex((_, above) => above === index || resemblesRow(readCells(above, delimiter)));
      return { delimiter, line, width: 3, indexes: { repo: 0, date: 1, stars: 2 } };
    }),
  );
  // A row under a header can look like one of star-history's, which has no header. So the first match counts.
  const header = headers.find(({ indexes }) => hasRepo || indexes.repo >= 0);
  if (header) return header;
  throw new ApiError(
    'bad-input',
    headers.length > 0
      ? "The header row has no column repo. Add one, or name the file's repository with --repo, or with the parameter repo."
      : 'The file needs a header row with the columns date, repo and stars.',
  );
}

function readHeadings(cells: readonly string[], delimiter: string, line: number): Header | undefined {
  const headings = cells.map(normalizeKey);
  const find = (names: readonly string[]): number =>
    names.map((name) => headings.indexOf(name)).find((index) => index >= 0) ?? -1;
  const date = find(HEADINGS.date);
  const repo = find(HEADINGS.repo);
  // Beside the total of one repository, a column `stars` holds those of a day.
  const stars = find(repo < 0 ? ['totalstars', ...HEADINGS.stars] : HEADINGS.stars);
  if (date < 0 || stars < 0) return undefined;
  return {
    delimiter,
    line,
    width: headings.findLastIndex(Boolean) + 1,
    indexes: { date, repo, stars },
    usualDateFormat: headings.includes('daystars') ? 'DMY' : undefined,
  };
}

function isStarHistoryRow([repo = '', date = '']: readonly string[]): boolean {
  return isJavascriptDate(date) && Boolean(parseGithubRepoName(repo.trim()));
}

function resemblesRow([repo = '', date = '', stars = '']: readonly string[]): boolean {
  return isJavascriptDate(date) || (Boolean(parseGithubRepoName(repo.trim())) && /\d/.test(date + stars));
}
