import { describeDuration, parseDuration } from './durations';
import { describe, expect, it } from '@jest/globals';
import { decodeText } from './decode-text';
import { truncate } from './truncate';
import { parseTimestamp } from './timestamps';

describe('decodeText', () => {
  const text = '{"m":"café €"}';

  it.each([
    ['UTF-8', Buffer.from(text)],
    ['UTF-8 with a BOM', Buffer.from(`\ufeff${text}`)],
    ['UTF-16LE', Buffer.from(text, 'utf16le')],
    ['UTF-16LE with a BOM', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['UTF-16BE with a BOM', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    ['Windows-1252', Buffer.from('{"m":"caf\xe9 \x80"}', 'latin1')],
  ])('reads %s', (_, bytes) => {
    expect(decodeText(bytes)).toBe(text);
  });
});

describe('shorten', () => {
  it('counts characters, not UTF-16 units', () => {
    expect(truncate('😀'.repeat(5), 5)).toBe('😀'.repeat(5));
    expect(truncate('😀'.repeat(6), 5)).toBe('😀😀😀😀…');
  });

  it('never cuts inside what a reader sees as one character', () => {
    expect(truncate('ab👩‍👩‍👧‍👦cd', 5)).toBe('ab…');
    expect(truncate('abce\u0301fg', 5)).toBe('abc…');
  });

  it('cuts one endless character anyway', () => {
    expect([...truncate(`e${'\u0301'.repeat(50)}`, 5)]).toHaveLength(5);
  });
});

describe('parseTimestamp', () => {
  it.each([
    '2026-12-01T09:30:00Z',
    '2026-12-01t09:30:00.000000z',
    '2026-12-01 09:30:00 UTC',
    '2026-12-01 10:30:00 +0100',
    '2026-12-01T04:30-05:00',
    '2026-12-01T09:30:00',
    'Tue, 01 Dec 2026 09:30:00 GMT',
    '1796117400',
    '1796117400000',
  ])('reads %s', (text) => {
    expect(parseTimestamp(text)).toBe('2026-12-01T09:30:00.000Z');
  });

  it.each([
    '01/12/2026',
    '2026-02-30',
    '31 Feb 2026 00:00 GMT',
    '1 Jan 1900 00:00 GMT',
    '2026-12-01T25:00:00Z',
    'yesterday',
    '0',
    '0001-01-01T00:00:00Z',
  ])('refuses %s', (text) => {
    expect(parseTimestamp(text)).toBeUndefined();
  });
});

describe('a duration', () => {
  it.each([
    ['26h', 93_600],
    ['1d 12H', 129_600],
    ['90 minutes', 5_400],
    ['PT1H30M', 5_400],
    ['P1W', 604_800],
    ['1.5h', 5_400],
  ])('reads %s', (typed, seconds) => {
    expect(parseDuration(typed)).toBe(seconds);
  });

  it.each(['', '26', 'P1M', '-1h', '1 month', 'P'])('is not "%s"', (typed) => {
    expect(parseDuration(typed)).toBeUndefined();
  });

  it('is told in its two largest units', () => {
    expect([0, 59, 3_600, 93_700].map(describeDuration)).toEqual(['0 s', '59 s', '1 h', '1 d 2 h']);
  });
});
