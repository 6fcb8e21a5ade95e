import { describe, expect, it } from 'vitest';
import { describePercentage, describeRate } from './figures';

describe('a figure', () => {
  it.each([
    [0, '0.0'],
    [1 / 400, '0.0025'],
    [1 / 30, '0.033'],
    [0.25, '0.3'],
    [12, '12.0'],
  ])('shows the rate %f as %s', (rate, text) => {
    expect(describeRate(rate)).toBe(text);
  });

  it.each([
    [0, '0.0%'],
    [1 / 5_000, '0.02%'],
    [0.18, '18.0%'],
    [0.9999, '99.9%'],
    [1, '100.0%'],
  ])('shows the fraction %f as %s', (fraction, text) => {
    expect(describePercentage(fraction)).toBe(text);
  });
});
