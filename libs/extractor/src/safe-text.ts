import { stripVTControlCharacters } from 'node:util';
import { truncate } from '@crowsnest/contracts';
import { maskSecrets } from './secrets';

/** Control characters other than tabs and line feeds, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u2028-\u202e\u2066-\u2069\ufeff]/gu;

/** No secret is this long, so masking may skip whatever lies this far beyond the cut. */
const MASKING_MARGIN = 4096;

/** Prepares text from a log or a report for storage and display. Everything that leaves this library passes here. */
export function toSafeText(text: string, maxLength: number): string {
  const plain = stripVTControlCharacters(text.slice(0, 2 * maxLength + MASKING_MARGIN)).replace(UNSAFE, '');
  return truncate(maskSecrets(plain.toWellFormed()).trimEnd(), maxLength);
}

export function toSafeLine(text: string, maxLength: number): string {
  return truncate(
    toSafeText(text, maxLength + MASKING_MARGIN)
      .replace(/\s+/g, ' ')
      .trim(),
    maxLength,
  );
}
