import { readSettings } from '@crowsnest/settings';
import { describe, expect, it } from 'vitest';
import { analyzeReadings } from './signals';

const { thresholds } = readSettings({}).momentum;
const _ = undefined;

/** One count a day; `_` is a day with no reading. */
const analyze = (counts, rules = thresholds) =>
  analyzeReadings(
    counts.flatMap((stars, day) => (stars === _ ? [] : { day, stars })),
    rules,
  );
const last = (...counts) => analyze(counts).at(-1);
const rising = (days, start, step) => Array.from({ length: days }, (_, day) => start + day * step);

describe('statistics', () => {
  it('are null for a first reading, and so is growth from 0 stars', () => {
    expect(analyze([0, 10])).toMatchObject([
      { dailyChange: null, growthRate: null, weeklyChange: null },
      { dailyChange: 10, growthRate: null },
    ]);
  });

  it('spread a change over its gap', () => {
    expect(last(1_000, _, _, _, 1_100)).toMatchObject({ dailyChange: 25, growthRate: 2.5 });
  });

  it('compare a week with the reading 7 days earlier, and no other', () => {
    expect([last(...rising(8, 100, 2)).weeklyChange, last(100, _, ...rising(7, 100, 2)).weeklyChange]).toEqual([
      14,
      null,
    ]);
  });
});

describe('signals', () => {
  it.each([
    ['a spike at its thresholds', [200, 250], ['spike', 'coldStart']],
    ['no spike under 100 stars', [40, 99], ['coldStart']],
    ['nothing under a gain of 50', [100, 149], []],
    ['no cold start under 5%', [1_001, 1_051], []],
    ['a cold start with 6 known days', [...rising(7, 994, 1), 1_050], ['coldStart']],
    ['a breakout with 7', [...rising(8, 993, 1), 1_050], ['breakout']],
    ['a breakout at 5 times the median', [...rising(8, 10_000, 20), 10_240], ['breakout']],
    ['none just under it', [...rising(8, 10_000, 20), 10_239], []],
    ['a breakout on days known from one gap', [1_000, ...Array(9).fill(_), 1_010, 1_060], ['breakout']],
    ["none on the days of the reading's own gap", [5_000, 5_000, ...Array(6).fill(_), 5_700], []],
    ['nothing for winning back a dip', [...rising(9, 10_000, 0), 9_980, 10_049], []],
    ['nothing after a gap of 8', [100, ...Array(7).fill(_), 100_000], []],
    ['a decline at its thresholds', [5_000, 4_975], ['decline']],
    ['none under half a percent', [5_001, 4_976], []],
    ['none under 25 a day', [1_000, _, 951], []],
  ])('give %s', (_name, counts, fired) => {
    expect(last(...counts).fired).toEqual(fired);
  });

  it('forget a baseline older than 28 days', () => {
    expect(last(...rising(40, 0, 1_000), ...rising(28, 39_000, 0), 39_050).fired).toEqual(['breakout']);
  });

  it('are new only after 7 quiet days', () => {
    const drops = (...days) => rising(20, 0, 1).map((day) => 5_000 - 100 * days.filter((drop) => drop <= day).length);
    expect(analyze(drops(1, 8, 16)).flatMap(({ newSignals }, day) => newSignals.map(() => day))).toEqual([1, 16]);
  });

  it('follow the settings', () => {
    expect(analyze([100, 90], { ...thresholds, decline: { loss: 10, percent: 1 } }).at(-1).fired).toEqual(['decline']);
  });
});

describe('a glitch', () => {
  const held = (...counts) =>
    analyze(counts)
      .map(({ isHeld }) => Number(isHeld))
      .join('');

  it('loses 50 stars and half the count', () => {
    expect([held(100, 50), held(98, 49), held(1_000, 501)]).toEqual(['01', '00', '00']);
  });

  it('is a gap, and accepted only the third time in a row', () => {
    expect(last(1_000, 0, 1_010)).toMatchObject({ dailyChange: 5, fired: [] });
    expect(held(1_000, 0, 0, 1_000, 0, 0, 0, 0)).toBe('01101100');
  });
});
