import { expect, it } from 'vitest';
import { toStarRows } from './star-rows';

it('spreads a gain over the weeks of a gap, and does not scale up that of an unfinished week', () => {
  const counts = { '2027-01-02': 100, '2027-01-16': 240, '2027-01-23': 300, '2027-01-24': 1_200 };
  const weekly = Object.entries(counts).map(([recordedAt, starCount]) => ({ recordedAt, starCount }));
  const view = { days: Infinity, isByAge: false, isLog: false };
  const { gains } = toStarRows([{ repository: {}, daily: [], weekly }], view, Date.parse('2027-01-24'));
  expect(gains.map(({ of0 }) => of0)).toEqual([null, null, 70, 60, 900]);
});
