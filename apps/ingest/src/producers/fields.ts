import { validationError } from '@crowsnest/contracts';
import { z } from 'zod';
import type { HeaderLookup } from './producer';

export const id = z.union([z.number(), z.string()], { error: 'must be an id' }).transform(String);
export const text = z.string().nullish();
export const count = z.int().nullish();

export function getRequiredHeader(header: HeaderLookup, name: string): string {
  const value = header(name.toLowerCase());
  if (!value) throw validationError([{ field: name, message: 'is required' }]);
  return value;
}

export function getHostname(url: string | null | undefined): string | undefined {
  return (url && URL.canParse(url) && new URL(url).hostname) || undefined;
}

/** Go writes a time that is not set as the year 1, or as 1970 in the server's zone. */
export function omitZeroTime(time: string | null | undefined): string | undefined {
  return time && time >= '1971' ? time : undefined;
}
