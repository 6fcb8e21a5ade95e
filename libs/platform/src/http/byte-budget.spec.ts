import { describe, expect, it } from 'vitest';
import { ByteBudget } from './byte-budget';

function reserveAll(budget, sizes) {
  const granted = [];
  const holders = sizes.map((bytes) => {
    const holder = new AbortController();
    budget.reserve(bytes, holder.signal).then(
      () => granted.push(bytes),
      () => undefined,
    );
    return holder;
  });
  return { granted, holders };
}
const settle = () => new Promise(setImmediate);

describe('a budget of bytes', () => {
  it('lets small requests pass large ones that wait', async () => {
    const budget = new ByteBudget(10);
    const { granted, holders } = reserveAll(budget, [8, 9, 7, 2, 3]);
    await settle();
    expect([granted, budget.usedBytes]).toEqual([[8, 2], 10]);
    for (const index of [0, 3]) holders[index].abort();
    await settle();
    expect(granted).toEqual([8, 2, 3, 7]);
  });

  it('forgets a request that has given up, and gives all to one that is too large', async () => {
    const budget = new ByteBudget(10);
    const { granted, holders } = reserveAll(budget, [6, 7, 25]);
    for (const index of [1, 0]) holders[index].abort();
    await settle();
    expect([granted, budget.usedBytes, budget.hasWaiters]).toEqual([[6, 25], 10, false]);
  });
});
