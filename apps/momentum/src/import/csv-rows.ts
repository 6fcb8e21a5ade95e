import { ApiError, normalizeKey } from '@crowsnest/contracts';
import { CsvError, parse } from 'csv-parse';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { isJavascriptDate } from './cells';
import { getParserOptions, HEADINGS, type Column, type Header } from './csv-header';
import type { TextSource } from './upload';

export interface CsvRow extends Record<Column, string> {
  readonly line: number;
}

/** Parsing this much takes about a millisecond. */
const SLICE_BYTES = 4_096;

/** Calls `onRow` for each row that is not blank. */
export async function forEachRow(text: TextSource, header: Header, onRow: (row: CsvRow) => void): Promise<void> {
  const { delimiter, line: headerLine, width, indexes } = header;
  let line = 0;
  const on_record = (record: string[]): null => {
    // A quoted cell can span lines.
    const start = line + 1;
    line = record.reduce((end, cell) => end + (cell.match(/\r\n?|\n/g)?.length ?? 0), start);
    const cells = joinZoneName(record, indexes.date, delimiter);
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
    await pipeline(text, sliceForParser, parse({ ...getParserOptions(delimiter), on_record }).resume());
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

/** star-history does not quote its dates, although the name of a zone has a comma in some languages. */
function joinZoneName(cells: string[], dateIndex: number, delimiter: string): string[] {
  const date = cells[dateIndex] ?? '';
  if (!date.includes('(') || !isJavascriptDate(date)) return cells;
  const end = cells.findIndex((cell, index) => index >= dateIndex && cell.trimEnd().endsWith(')'));
  return end > dateIndex
    ? cells.toSpliced(dateIndex, end - dateIndex + 1, cells.slice(dateIndex, end + 1).join(delimiter))
    : cells;
}
