import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { ApiError, normalizeKey } from '@crowsnest/contracts';
import { CsvError, parse, type Options } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import type { TextSource } from './upload';

export type Column = 'date' | 'repo' | 'stars';

export interface CsvRow extends Record<Column, string> {
  readonly line: number;
}

interface Header {
  readonly delimiter: string;
  readonly line: number;
  readonly width: number;
  readonly indexes: Record<Column, number>;
}

/** The accepted headings of each column, in order of preference. */
const HEADINGS: Record<Column, string[]> = {
  date: ['date', 'day', 'recordedat'],
  repo: ['repo', 'repository', 'fullname'],
  stars: ['stars', 'starcount', 'stargazerscount', 'stargazers'],
};
const DELIMITERS = [',', ';', '\t', '|'];
const MAX_LINES_ABOVE_HEADER = 50;
/** Parsing this much takes about a millisecond. */
const SLICE_BYTES = 4_096;
const LENIENT_OPTIONS: Options = {
  relax_column_count: true,
  relax_quotes: true,
  ltrim: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  max_record_size: 1_000_000,
};

/** Calls `onRow` for each row that is not blank. */
export async function forEachRow(text: TextSource, onRow: (row: CsvRow) => void): Promise<void> {
  const { delimiter, line: headerLine, width, indexes } = await findHeader(text);
  let line = 0;
  const on_record = (cells: string[]): null => {
    // A quoted cell can span lines.
    const start = line + 1;
    line = cells.reduce((end, cell) => end + (cell.match(/\r\n?|\n/g)?.length ?? 0), start);
    if (start <= headerLine || cells.every((cell) => cell.trim() === '')) return null;
    if (cells.slice(width).some((cell) => cell.trim() !== '')) {
      throw new ApiError(
        'bad-input',
        `Line ${start} has more cells than the header. Put quotes around a value that holds "${delimiter}".`,
      );
    }
    const cell = (column: Column): string => cells[indexes[column]]?.trim().replace(/^'/, '') ?? '';
    const row = { line: start, date: cell('date'), repo: cell('repo'), stars: cell('stars') };
    // Files that were joined end to end repeat their header.
    if (!HEADINGS.date.includes(normalizeKey(row.date))) onRow(row);
    return null;
  };
  try {
    await pipeline(
      text,
      sliceForParser,
      parse({ ...LENIENT_OPTIONS, ltrim: delimiter !== '\t', delimiter, on_record }).resume(),
    );
  } catch (error) {
    throw error instanceof CsvError
      ? new ApiError('bad-input', `Line ${line + 1} is not valid CSV: ${error.message.split(':')[0]}.`)
      : error;
  }
}

/** Another request needs several turns of the event loop, and would wait for a whole chunk in each of them. */
async function* sliceForParser(chunks: AsyncIterable<string>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    const bytes = Buffer.from(chunk);
    for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
      yield bytes.subarray(start, start + SLICE_BYTES);
      await setImmediate();
    }
  }
}

async function findHeader(text: TextSource): Promise<Header> {
  let start = '';
  for await (start of text()) break;
  const lines = start.split(/\r\n?|\n/, MAX_LINES_ABOVE_HEADER);
  for (const index of lines.keys()) {
    for (const delimiter of DELIMITERS) {
      const [cells = []] = parseAll(lines.slice(index).join('\n'), {
        ...LENIENT_OPTIONS,
        to: 1,
        ltrim: delimiter !== '\t',
        delimiter,
        skip_records_with_error: true,
      });
      const headings = cells.map(normalizeKey);
      const [date = -1, repo = -1, stars = -1] = Object.values(HEADINGS).map((names) =>
        headings.indexOf(names.find((name) => headings.includes(name)) ?? '\0'),
      );
      if (Math.min(date, repo, stars) >= 0)
        return {
          delimiter,
          line: index + 1,
          width: headings.findLastIndex(Boolean) + 1,
          indexes: { date, repo, stars },
        };
    }
  }
  throw new ApiError('bad-input', 'The file needs a header row with the columns date, repo and stars.');
}
