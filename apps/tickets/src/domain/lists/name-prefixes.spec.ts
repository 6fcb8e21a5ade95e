import { describe, expect, it } from 'vitest';
import { planKeyPrefixes } from './name-prefixes';

describe('the prefixes to read in the index of names', () => {
  it.each([
    ['are sorted', '*', ['b/*', 'a/x', 'a/x-y'], undefined, ['a/x#', 'a/x-y#', 'b/']],
    ['are sorted by their bytes', '*', ['a/𠀀', 'a/ｚ'], undefined, ['a/ｚ#', 'a/𠀀#']],
    ['do not overlap', '*', ['a/x', 'a/*', 'a/y*', 'a/*'], undefined, ['a/']],
    ['cover all names if a pattern starts with *', '*', ['a/x', '*/docs'], undefined, ['']],
    ['lie within the scope', 'A/x*', ['a/*', 'b/*'], undefined, ['a/x']],
    ['are narrower than the scope', 'a/*', ['a/x', 'b/x'], undefined, ['a/x#']],
    ['start at the cursor', '*', ['a/*', 'b/*', 'c/*'], 'b/x#1', ['b/', 'c/']],
    ['are none without a scope to cover', '*', [], undefined, []],
  ])('%s', (_, scope, anyOf, after, expected) => {
    expect(planKeyPrefixes(scope, anyOf, after)).toEqual(expected);
  });
});
