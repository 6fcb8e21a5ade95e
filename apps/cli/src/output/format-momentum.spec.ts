import { describe, expect, it } from 'vitest';
import { formatSparkline } from './format-momentum';

describe('a sparkline', () => {
  it.each([
    [[0, 1, 2, 3, 4, 5, 6, 7], '▁▂▃▄▅▆▇█'],
    [[null, 131_000, null, null, null, null, null, null, 131_070, null], ' ▁▂▃▄▅▆▇█ '],
    [[5, 5, 5], '▁▁▁'],
    [[null, 5, null], null],
  ])('draws %j', (values, expected) => expect(formatSparkline(values)).toBe(expected));
});
