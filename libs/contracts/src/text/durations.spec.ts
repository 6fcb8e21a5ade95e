import { describe, expect, it } from 'vitest';
import { describeDuration, parseDuration } from './durations';

describe('a duration', () => {
  it.each([
    ['26h', 93_600],
    ['1d 12H', 129_600],
    ['90 minutes', 5_400],
    ['PT1H30M', 5_400],
    ['P1W', 604_800],
    ['1.5h', 5_400],
  ])('reads %s', (input, seconds) => {
    expect(parseDuration(input)).toBe(seconds);
  });

  it.each(['', '26', 'P1M', '-1h', '1 month', 'P'])('is not "%s"', (input) => {
    expect(parseDuration(input)).toBeUndefined();
  });

  it('is described in its two largest units', () => {
    expect([0, 59, 3_600, 93_700].map(describeDuration)).toEqual(['0 s', '59 s', '1 h', '1 d 2 h']);
  });
});
