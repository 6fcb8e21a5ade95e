import { truncate } from '@crowsnest/contracts';
import Table from 'cli-table3';
import { stripVTControlCharacters } from 'node:util';

export interface JsonOption {
  readonly json?: boolean;
}

export type Columns<Row> = Readonly<Record<string, (row: Row) => string | number | null>>;

/** Control characters, and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

const NO_BORDERS = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid'
    .split(' ')
    .map((border) => [border, '']),
);

/** Puts untrusted text on one line, and removes terminal escape sequences from it. */
export function sanitize(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, ' ');
}

function printJson(value: unknown): void {
  // `JSON.stringify` leaves some unsafe characters unescaped. The line breaks of its indentation are kept.
  const escape = (character: string): string =>
    character === '\n' ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  console.log(JSON.stringify(value, null, 2).replace(UNSAFE, escape));
}

export function printResult({ json }: JsonOption, value: unknown, lines: readonly string[]): void {
  if (json) printJson(value);
  else console.log(lines.map(sanitize).join('\n'));
}

export function printList<Row>(
  { json }: JsonOption,
  rows: readonly Row[],
  columns: Columns<Row>,
  ifEmpty: string,
): void {
  if (json) printJson(rows);
  else console.log(rows.length > 0 ? formatTable(rows, columns) : ifEmpty);
}

function formatTable<Row>(rows: readonly Row[], columns: Columns<Row>): string {
  const table = new Table({
    head: Object.keys(columns),
    chars: { ...NO_BORDERS, middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) table.push(Object.values(columns).map((cell) => sanitize(String(cell(row) ?? '-'))));
  return table.toString().replace(/ +$/gm, '');
}

export function formatNumber(count: number): string {
  return count.toLocaleString('en');
}

export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatSwitch(isOn: boolean | undefined): string | null {
  return isOn === undefined ? null : isOn ? 'on' : 'off';
}

export function excerpt(text: string | null, max: number): string | null {
  return text && truncate(sanitize(text).replace(/\s+/g, ' '), max);
}

const UNITS = [
  ['d', 86_400],
  ['h', 3_600],
  ['min', 60],
] as const;

export function formatAge(instant: string, now = Date.now()): string {
  const seconds = (now - Date.parse(instant)) / 1000;
  const [unit, length] = UNITS.find(([, unitSeconds]) => seconds >= unitSeconds) ?? [];
  return unit ? `${Math.floor(seconds / length)} ${unit} ago` : 'just now';
}
