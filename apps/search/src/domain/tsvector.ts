import type { SearchField } from '@crowsnest/contracts';
import { sumBy } from 'es-toolkit';
import { quoteTerm, terms, withLetterPairs } from './terms';

/** PostgreSQL's limits for a `tsvector`. */
const MAX_POSITION = 16_383;
const MAX_POSITIONS_PER_TERM = 255;
const MAX_BYTES = 1_000_000;

/** Returns a `tsvector` as text. If there are too many terms, the last ones are left out. */
export function toTsvector(
  filterTerms: readonly string[],
  texts: readonly { field: SearchField; words: readonly string[] }[],
): string {
  const positions = new Map(filterTerms.map((term): [string, number[]] => [term, []]));
  let position = 0;
  let maxPositionsOfTerm = 0;
  for (const { field, words } of texts.filter((text) => text.words.length > 0)) {
    for (const [index, word] of withLetterPairs(words).entries()) {
      const term = terms.word(field, word);
      const found = positions.get(term) ?? [];
      // The pairs of letters follow the words, and need no position.
      if (index < words.length) maxPositionsOfTerm = Math.max(maxPositionsOfTerm, found.push(++position));
      positions.set(term, found);
    }
    // The gap keeps a phrase from running on into the next comment.
    position++;
  }
  const hasRoom = sumBy([...positions.keys()], (term) => Buffer.byteLength(term)) < MAX_BYTES / 2;
  if (hasRoom && position <= MAX_POSITION && maxPositionsOfTerm <= MAX_POSITIONS_PER_TERM)
    return [...positions]
      .map(([term, found]) => quoteTerm(term) + (found.length > 0 ? `:${found.join()}` : ''))
      .join(' ');

  let bytes = 0;
  const fitting = [terms.withoutPositions, ...positions.keys()].filter(
    (term) => (bytes += Buffer.byteLength(term)) < MAX_BYTES,
  );
  return fitting.map(quoteTerm).join(' ');
}
