const MARK = '…';
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** Cuts text to at most `most` code points, mark included, and never inside what a reader sees as one character. */
export function truncate(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = Array.from(text.slice(0, 2 * most + 2)).slice(0, most + 1);
  if (head.length <= most) return text;

  const room = head.slice(0, most - 1).join('').length;
  const boundary = graphemes.segment(head.join('')).containing(room)?.index;
  // One endless cluster has no boundary to cut at.
  return text.slice(0, boundary || room) + MARK;
}

/** Characters are code points. */
export function fitsCharacters(typed: string, most: number): boolean {
  return typed.length <= most || (typed.length <= 2 * most && Array.from(typed).length <= most);
}

/** A hash by its first digits. Producers may send any text as a commit, and that is cut like other text. */
export function shortCommit(commit: string): string {
  return /^[\da-f]+$/i.test(commit) ? commit.slice(0, 12) : truncate(commit, 40);
}
