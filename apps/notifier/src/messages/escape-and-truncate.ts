const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });
const ELLIPSIS = '…';

/** Escapes text and truncates it to `maxLength` UTF-16 units, never inside an escape sequence or a grapheme. */
export function escapeAndTruncate(text: string, maxLength: number, escape: (text: string) => string): string {
  if (escape(text).length <= maxLength) return escape(text);
  const ends = [...graphemes.segment(text.slice(0, maxLength + 1))].map(({ index }) => index);
  // Escaping can depend on what comes before, so each candidate is escaped whole.
  let low = 0;
  let high = ends.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (escape(text.slice(0, ends[middle])).length + ELLIPSIS.length <= maxLength) low = middle;
    else high = middle - 1;
  }
  return escape(text.slice(0, ends[low])) + ELLIPSIS;
}
