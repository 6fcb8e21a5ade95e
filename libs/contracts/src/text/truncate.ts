const ELLIPSIS = '…';
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** Truncates text to at most `max` code points, including the ellipsis, and never inside a grapheme cluster. */
export function truncate(text: string, max: number): string {
  if (text.length <= max) return text;
  const head = Array.from(text.slice(0, 2 * max + 2)).slice(0, max + 1);
  if (head.length <= max) return text;

  const room = head.slice(0, max - 1).join('').length;
  const boundary = graphemes.segment(head.join('')).containing(room)?.index;
  // Text that is one long grapheme cluster has no boundary to cut at.
  return text.slice(0, boundary || room) + ELLIPSIS;
}

/** Characters are code points. */
export function fitsCharacters(input: string, max: number): boolean {
  return input.length <= max || (input.length <= 2 * max && Array.from(input).length <= max);
}

/** Abbreviates a commit hash. Producers may send any text as a commit, and that is truncated like other text. */
export function shortCommit(commit: string): string {
  return /^[\da-f]+$/i.test(commit) ? commit.slice(0, 12) : truncate(commit, 40);
}
