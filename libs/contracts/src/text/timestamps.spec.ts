import { describe, expect, it } from 'vitest';
import { parseTimestamp } from './timestamps';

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
