import { describe, expect, it } from 'vitest';
import { truncate } from './truncate';

describe('truncate', () => {
  it('counts characters, not UTF-16 units', () => {
    expect(truncate('😀'.repeat(5), 5)).toBe('😀'.repeat(5));
    expect(truncate('😀'.repeat(6), 5)).toBe('😀😀😀😀…');
  });

  it('never cuts inside what a reader sees as one character', () => {
    expect(truncate('ab👩‍👩‍👧‍👦cd', 5)).toBe('ab…');
    expect(truncate('abce\u0301fg', 5)).toBe('abc…');
  });

  it('cuts a single very long grapheme cluster anyway', () => {
    expect([...truncate(`e${'\u0301'.repeat(50)}`, 5)]).toHaveLength(5);
  });
});
