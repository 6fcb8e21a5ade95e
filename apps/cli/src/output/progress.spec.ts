import { describe, expect, it } from 'vitest';
import { Progress } from './progress';

/** Shows each `[milliseconds, done]` of a million rows, and returns what was written. */
function show(isTTY, steps) {
  const written = [];
  let now;
  const progress = new Progress('rows', { isTTY, write: (text) => written.push(text) }, () => now);
  for (const [milliseconds, done] of steps) {
    now = milliseconds;
    progress.show(done, 1_000_000);
  }
  return written;
}

describe('progress', () => {
  it('writes to a pipe at once, at each tenth, and every two seconds in between', () => {
    const steps = [
      [0, 1],
      [1_999, 2],
      [2_000, 3],
      [2_001, 99_999],
      [2_002, 100_000],
      [2_003, 1_000_000],
    ];
    expect(show(false, steps)).toEqual([
      '0% of 1,000,000 rows (1)\n',
      '0% of 1,000,000 rows (3)\n',
      '10% of 1,000,000 rows (100,000)\n',
      '100% of 1,000,000 rows\n',
    ]);
  });

  it('redraws one line on a terminal whenever it changes', () => {
    expect(
      show(true, [
        [0, 1],
        [1, 1],
        [2, 2],
      ]),
    ).toEqual(['0% of 1,000,000 rows (1)\n', '\x1b[F\x1b[K0% of 1,000,000 rows (2)\n']);
  });
});
