import { expect, it } from 'vitest';
import { toDayNumber, toWeekNumber } from './days';
import { readWeeks } from './weekly-history';

const SUNDAY = toDayNumber(new Date('2027-03-07'));
const week = (weeksAgo, gain) => ({ firstDay: SUNDAY - 7 * weeksAgo, gains: [gain, 0, 0, 0, 0, 0, 1] });

it('counts back to the end of each finished week, and reads no week twice when the pages have shifted', () => {
  const start = { nextPage: 1, week: toWeekNumber(SUNDAY) + 1, stars: 100 };
  const first = readWeeks(start, [week(0, 9), week(1, 19)], SUNDAY + 3);
  const second = readWeeks(first.position, [week(1, 19), week(2, 500), week(3, 0)], SUNDAY + 7);
  expect([...first.readings, ...second.readings]).toEqual([
    { day: SUNDAY - 1, stars: 90 },
    { day: SUNDAY - 8, stars: 70 },
    { day: SUNDAY - 15, stars: 0 },
  ]);
});
