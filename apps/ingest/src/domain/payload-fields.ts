import * as z from 'zod';

export const id = z.union([z.number(), z.string()], { error: 'must be an id' }).transform(String);
export const text = z.string().nullish();
export const count = z.int().nullish();

export function getHostname(url: string | null | undefined): string | undefined {
  return (url && URL.canParse(url) && new URL(url).hostname) || undefined;
}

/** Go writes an unset time as the year 1, or as 1970 in the server's time zone. */
export function omitZeroTime(time: string | null | undefined): string | undefined {
  return time && time >= '1971' ? time : undefined;
}
