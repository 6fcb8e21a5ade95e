/** Reads dates and counts as spreadsheets write them. */
import { parseTimestamp } from '@crowsnest/contracts';
import { toDayNumber } from '../domain/days';

/** The day numbers of a date such as 03/04/2025, read day first and month first. */
export interface AmbiguousDate {
  readonly DMY?: number;
  readonly MDY?: number;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const TIME_OF_DAY = /,?[ T]+\d{1,2}:\d{2}(:\d{2}([.,]\d+)?)?(\s?[ap]\.?m\.?)?$/i;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/i;
/** What JavaScript's `Date` prints, as in star-history's export. Only the name of the zone is in the user's language. */
const JAVASCRIPT_DATE =
  /^[a-z]{3}\s+([a-z]{3})\s+(\d{1,2})\s+(\d{4})\s+(\d\d:\d\d:\d\d)\s+GMT([+-]\d{4})(?:\s*\(.*)?$/is;
/** Spreadsheets count days from the end of 1899. */
const SERIAL_OF_1970 = 25_569;

/** Returns the UTC day number, or both interpretations if the order of day and month is ambiguous. */
export function parseDate(cell: string): number | AmbiguousDate | undefined {
  const instant = parseTimestamp(cell.replace(JAVASCRIPT_DATE, '$2 $1 $3 $4 $5'));
  if (instant) return toDayNumber(new Date(instant));
  if (/^[3-6]\d{4}([.,]\d+)?$/.test(cell)) return parseInt(cell) - SERIAL_OF_1970;

  const date = cell
    .replace(TIME_OF_DAY, '')
    .replace(WEEKDAY, '')
    .replace(/(?<=\d)(st|nd|rd|th)\b/i, '');
  const parts = /^(\d{4})(\d{2})(\d{2})$/.exec(date)?.slice(1) ?? date.split(/[\s,./-]+/).filter(Boolean);
  const [first = '', second = '', third = ''] = parts;
  // 26-12-20 could also start with its year.
  if (parts.length !== 3 || /^\d\d-\d\d-\d\d$/.test(date)) return undefined;
  if (first.length === 4 && !parseMonthName(first)) return toDay(first, second, third);
  if (parseMonthName(first)) return toDay(third, first, second);
  if (parseMonthName(second)) return toDay(third, second, first);
  const interpretations = { DMY: toDay(third, second, first), MDY: toDay(third, first, second) };
  return (interpretations.DMY ?? interpretations.MDY) === undefined ? undefined : interpretations;
}

export function isJavascriptDate(cell: string): boolean {
  return JAVASCRIPT_DATE.test(cell.trim());
}

/** A count is an integer, so a separator before three digits is a thousands separator. */
export function parseCount(text: string): number | undefined {
  const cell = expandExponent(text.normalize('NFKC'));
  const [, digits] =
    /^\+?(\d+|[1-9]\d{0,2}(?:([,.'’\s_])\d{2,3}(?=\2))*(?:[,.'’\s_]\d{3}))(?:[.,]0{1,2})?$/.exec(cell) ?? [];
  const count = Number(digits?.replace(/\D/g, ''));
  return count < 2 ** 31 ? count : undefined;
}

/** Expands scientific notation, but only if no digit was lost to rounding. */
function expandExponent(cell: string): string {
  const [, first, decimals = '', exponent] = /^(\d)(?:[.,](\d+))?e\+?(\d{1,2})$/i.exec(cell) ?? [];
  const places = Number(exponent);
  return decimals.length >= places && Number(decimals.slice(places)) === 0 ? first + decimals.slice(0, places) : cell;
}

function parseMonthName(word: string): number | undefined {
  return (word.length >= 3 && MONTHS.findIndex((month) => month.startsWith(word.toLowerCase())) + 1) || undefined;
}

function toDay(year: string, month: string, day: string): number | undefined {
  const twoDigits = (text: string | number): string => String(text).padStart(2, '0');
  const instant = parseTimestamp(
    `${year.length === 2 ? `20${year}` : year}-${twoDigits(parseMonthName(month) ?? month)}-${twoDigits(day)}`,
  );
  return instant === undefined ? undefined : toDayNumber(new Date(instant));
}
