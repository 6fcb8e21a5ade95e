/** Formats a number with one decimal, or with as many as it takes not to look like zero. */
export function describeRate(rate: number): string {
  return rate > 0 && rate < 0.1 ? rate.toLocaleString('en', { maximumSignificantDigits: 2 }) : rate.toFixed(1);
}

/** Formats a fraction from 0 to 1. Only exactly 0 and 1 are shown as 0.0% and 100.0%. */
export function describePercentage(fraction: number): string {
  return `${describeRate(fraction < 1 ? Math.min(100 * fraction, 99.9) : 100)}%`;
}
