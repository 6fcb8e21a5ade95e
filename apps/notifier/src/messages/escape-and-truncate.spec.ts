import { expect, it } from 'vitest';
import fc from 'fast-check';
import { escapeAndTruncate } from './escape-and-truncate';

it('cuts as late as it can, and only between whole characters and escapes', () => {
  const escape = (text) => text.replaceAll('&', '&amp;');
  const characters = fc.array(fc.constantFrom('a', '&', '😀', 'é', '👩‍👩‍👧', '🇳🇱'), { maxLength: 30 });
  const property = fc.property(characters, fc.integer({ min: 1, max: 60 }), (all, maxLength) => {
    const cuts = all.map((_, length) => `${escape(all.slice(0, length).join(''))}…`);
    expect(escapeAndTruncate(all.join(''), maxLength, escape)).toBe(
      [...cuts, escape(all.join(''))].findLast(({ length }) => length <= maxLength),
    );
  });
  fc.assert(property, { seed: 20_261_227, numRuns: 500 });
});
