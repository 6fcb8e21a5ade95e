const ISO_LIKE =
  /^(\d{4}-\d{2}-\d{2})(?:[T ](\d{2}:\d{2})(?::(\d{2})(?:[.,](\d+))?)?)? ?(?:Z|UTC|GMT|([+-]\d{2})(?::?(\d{2}))?)?$/i;
/** What `date -R` and HTTP headers hold. */
const MAIL_FORM = /^(?:[a-z]{3}, )?(\d{1,2} [a-z]{3} \d{4}) \d{2}:\d{2}(?::\d{2})? (?:GMT|UTC|[+-]\d{4})$/i;
const EPOCH_SECONDS = /^\d{10}(?:\.\d+)?$/;
const EPOCH_MILLISECONDS = /^\d{13}$/;

export const TIMESTAMP_RULE = 'must be a time such as 2026-12-01T09:30:00Z';

/** Parses any unambiguous timestamp into ISO 8601 in UTC. A time without a zone is taken as UTC. */
export function parseTimestamp(text: string): string | undefined {
  const milliseconds = toMilliseconds(text);
  return Number.isNaN(milliseconds) ? undefined : new Date(milliseconds).toISOString();
}

function toMilliseconds(text: string): number {
  if (EPOCH_SECONDS.test(text)) return Number(text) * 1000;
  if (EPOCH_MILLISECONDS.test(text)) return Number(text);
  const [, mailDay] = MAIL_FORM.exec(text) ?? [];
  if (mailDay) return isRealDay(new Date(`${mailDay} UTC`), parseInt(mailDay)) ? Date.parse(text) : NaN;

  const [, day, time = '00:00', seconds = '00', fraction = '', zoneHours = '+00', zoneMinutes = '00'] =
    ISO_LIKE.exec(text) ?? [];
  if (!day || !isRealDay(new Date(day), Number(day.slice(8)))) return NaN;
  return Date.parse(`${day}T${time}:${seconds}.${fraction.padEnd(3, '0').slice(0, 3)}${zoneHours}:${zoneMinutes}`);
}

/** `Date` rolls 30 February over into March. */
function isRealDay(parsed: Date, dayOfMonth: number): boolean {
  const year = parsed.getUTCFullYear();
  return year >= 1970 && year <= 9998 && parsed.getUTCDate() === dayOfMonth;
}
