import * as z from 'zod';
import { parsedString } from '../common/fields';
import { WEEKDAYS, type Weekday } from '../text/weekdays';

/** An incident service would page someone for a report. */
const KINDS_WITHOUT_DIGEST: readonly string[] = ['pagerduty'];

export function acceptsDigest(channelKind: string): boolean {
  return !KINDS_WITHOUT_DIGEST.includes(channelKind);
}

/** Takes the English name, its plural, or its first three or more letters. */
function parseWeekday(input: string): Weekday | undefined {
  const start = input.toLowerCase().replace(/\.$/, '');
  return start.length < 3 ? undefined : WEEKDAYS.find((day) => `${day}s`.startsWith(start));
}

function parseTimeOfDay(input: string): string | undefined {
  const [, hourText, minute = '00', half] =
    /^(\d\d?)(?:[:.]([0-5]\d)(?::00)?)? ?(?:([ap])\.?m\.?)?$/i.exec(input) ?? [];
  const given = Number(hourText);
  if (hourText === undefined || (half ? given < 1 || given > 12 : given > 23)) return undefined;
  const hour = half ? (given % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : given;
  return `${String(hour).padStart(2, '0')}:${minute}`;
}

/** Abbreviations are refused, because they are ambiguous: `Intl` takes BST for Bangladesh. */
function parseTimeZone(input: string): string | undefined {
  if (/^(utc|gmt|z)$/i.test(input)) return 'UTC';
  if (!input.includes('/')) return undefined;
  const name = input.replaceAll(' ', '_');
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
    // `Intl` also replaces some names with older ones, such as Asia/Kolkata with Asia/Calcutta.
    return timeZone.toLowerCase() === name.toLowerCase() ? timeZone : name;
  } catch {
    return undefined;
  }
}

export const newDigestScheduleSchema = z.strictObject({
  day: parsedString(parseWeekday, 'must be a day of the week, such as friday').describe('Such as `friday`'),
  time: parsedString(parseTimeOfDay, 'must be a time of day, such as 09:00 or 5:30pm').describe('Such as `09:00`'),
  timeZone: parsedString(parseTimeZone, 'must be UTC, or a time zone such as Europe/Berlin or America/New_York')
    .default('UTC')
    .describe('An IANA name, such as `Europe/Berlin`. By default UTC'),
});

export const digestScheduleSchema = z.object({ day: z.enum(WEEKDAYS), time: z.string(), timeZone: z.string() });
export type DigestSchedule = z.infer<typeof digestScheduleSchema>;
