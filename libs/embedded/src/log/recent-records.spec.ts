import { expect, it } from 'vitest';
import { RecentRecords } from './recent-records';

it('holds about as much memory as it counts, though each value comes as a slice of a large buffer', () => {
  const recent = new RecentRecords(1_000_000);
  for (let offset = 0; offset < 2_000; offset++)
    recent.add([{ offset: String(offset), value: Buffer.alloc(65_536, `${offset};`).subarray(0, 700) }]);

  const kept = recent.slice(1_200, 2_000);
  expect(kept.map(({ value }) => parseInt(String(value)))).toEqual(Array.from({ length: 800 }, (_, at) => 1_200 + at));
  const held = [...new Set(kept.map(({ value }) => value.buffer))];
  expect(held.reduce((sum, { byteLength }) => sum + byteLength, 0)).toBeLessThan(1_500_000);
  expect(recent.slice(0, 10)).toBeUndefined();
});
