import { describeDuration } from '@crowsnest/contracts';
import { secondsBetween } from '@crowsnest/utils';

export function describeElapsed(since: string, now: string): string {
  const seconds = secondsBetween(since, now);
  return describeDuration(seconds < 60 ? seconds : seconds - (seconds % 60));
}

/** Also strips the Unicode marks that change the direction of text. */
export function stripControlCharacters(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n]|[\u2028-\u202e\u2066-\u2069]/gu, ' ');
}

export function toSingleLine(text: string): string {
  return stripControlCharacters(text).replace(/\s+/g, ' ');
}
