import { describe, expect, it } from 'vitest';
import { findStall } from './stall';

const TODAY = 20_000;
/** Six times, `gap` days apart, the last of them `daysAgo`. */
const every = (gap, daysAgo) => Array.from({ length: 6 }, (_, index) => TODAY - daysAgo - gap * index);

describe('a stall', () => {
  it.each([
    ['weekly releases and daily closings, both stopped for 30 days', every(7, 30), every(1, 30), true],
    ['the same for 29 days', every(7, 29), every(1, 30), false],
    ['stopped releases, but issues are still closed', every(7, 200), every(1, 3), false],
    ['stopped closings, but releases go on', every(7, 3), every(1, 200), false],
    ['a pause that is usual for a yearly release', every(365, 400), every(1, 200), false],
    ['stopped closings, and no releases ever', [], every(2, 40), true],
    ['stopped closings, and a first release lately', [TODAY - 60], every(2, 100), false],
    ['no regular past', [TODAY - 900], [TODAY - 800, TODAY - 700], false],
  ])('%s', (_, releases, closings, isStalled) => {
    expect(findStall({ releases, closings }, TODAY) !== null).toBe(isStalled);
  });
});
