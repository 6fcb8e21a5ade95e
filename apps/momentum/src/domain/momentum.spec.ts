import { readSettings } from '@crowsnest/settings';
import { describe, expect, it } from 'vitest';
import { startOfDay } from './days';
import { computeMomentum, describeMomentum } from './momentum';
import { replaceAgeQualifiers } from './search-age';

const { thresholds } = readSettings({}).momentum;
const TODAY = 20_000;
const repeat = (days, gain) => Array(days).fill(gain);

/** The last gain is today's. */
function toReadings(start, gains) {
  let stars = start;
  return [0, ...gains].map((gain, index) => ({ day: TODAY - gains.length + index, stars: (stars += gain) }));
}
const momentumOf = (start, ...gains) => computeMomentum(toReadings(start, gains.flat()), thresholds);

describe('momentum', () => {
  it('is the daily gain over the usual one, plus 10 stars, plus 2% of the count', () => {
    expect(momentumOf(600, repeat(40, 10))).toEqual({
      score: expect.closeTo(10 / (10 + 10 + 20)),
      gain: 70,
      days: 7,
      usualWeeklyGain: 70,
      stars: 1_000,
      recordedAt: startOfDay(TODAY).toISOString(),
    });
  });

  it.each([
    ['a small riser', [500, repeat(35, 1), repeat(7, 30)], 'a giant that gains more', [100_000, repeat(42, 400)]],
    ['a riser', [5_000, repeat(35, 2), repeat(7, 40)], 'a steady one of its size', [3_000, repeat(42, 45)]],
    ['a jump today', [5_000, repeat(41, 2), [300]], 'one six days ago', [5_000, repeat(35, 2), [400], repeat(6, 2)]],
    ['a new hit', [0, repeat(4, 300)], 'the first stars of a tiny one', [3, repeat(40, 0), [2, 2]]],
    ['a slow riser', [5_000, repeat(42, 5)], 'a recovery from a dip', [5_000, repeat(40, 0), [-900, 900]]],
    ['a slow riser', [5_000, repeat(42, 5)], 'a recovery from a glitch', [5_000, repeat(40, 0), [-5_000, 5_000]]],
  ])('ranks $0 above $2', (_, higher, __, lower) => {
    expect(momentumOf(...higher).score).toBeGreaterThan(momentumOf(...lower).score);
  });

  it('spreads a gain over a gap of up to a week, and knows nothing after a longer one', () => {
    const readings = toReadings(600, repeat(42, 10));
    const every = (days) =>
      computeMomentum(
        readings.filter(({ day }) => (TODAY - day) % days === 0),
        thresholds,
      );
    expect([every(7).score, every(8), momentumOf(600)]).toEqual([expect.closeTo(every(1).score), null, null]);
  });

  it.each([
    [[1_000, repeat(35, 0), repeat(7, 20)], 0, '+140 stars (+14%) in 7 days, against 0 in a usual week.'],
    [[0, [1]], 0, '+1 star in a day.'],
    [[1_000, [5, 5]], 4, '+10 stars (+1.0%) in 2 days up to 2024-10-04.'],
  ])('is put into words', (history, daysLater, text) => {
    expect(describeMomentum(momentumOf(...history), startOfDay(TODAY + daysLater))).toBe(text);
  });
});

it('turns an age into a date of creation', () => {
  expect(replaceAgeQualifiers('age:<2w page:<2w AGE:>1y', new Date('2027-03-15T12:00Z'))).toBe(
    'created:>2027-03-01 page:<2w created:<2026-03-15',
  );
});
