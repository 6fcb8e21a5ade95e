import { describe, expect, it } from 'vitest';
import { resolvePeriods } from './period';

const TODAY = '2028-03-10';

describe('resolvePeriods', () => {
  it.each([
    [{}, '2028-02-10 2028-03-10', '2028-01-11 2028-02-09'],
    [{ days: 1 }, '2028-03-10 2028-03-10', '2028-03-09 2028-03-09'],
    [{ from: '2028-02-28', to: '2028-03-01' }, '2028-02-28 2028-03-01', '2028-02-25 2028-02-27'],
    [{ from: '2028-03-01', days: 7 }, '2028-03-01 2028-03-07', '2028-02-23 2028-02-29'],
    [{ to: '2028-03-07', days: 7 }, '2028-03-01 2028-03-07', '2028-02-23 2028-02-29'],
    [{ from: '2028-03-09' }, '2028-03-09 2028-03-10', '2028-03-07 2028-03-08'],
    [{ from: '2028-03-09', to: '2028-03-31' }, '2028-03-09 2028-03-10', '2028-03-07 2028-03-08'],
  ])('reads %j', (query, ...expected) => {
    const { period, previous } = resolvePeriods(query, TODAY);
    expect([period, previous].map(({ from, to }) => `${from} ${to}`)).toEqual(expected);
  });

  it('does not compare with a period that is only partly kept', () => {
    expect(resolvePeriods({ days: 200 }, TODAY).previous).toBeDefined();
    expect(resolvePeriods({ days: 201 }, TODAY).previous).toBeUndefined();
    expect(resolvePeriods({ days: 400 }, TODAY).previous).toBeUndefined();
  });

  it.each([
    [{ from: '2028-03-02', to: '2028-03-01' }, 'must not be after the last day, 2028-03-01'],
    [{ from: '2028-03-11' }, 'must not be after today'],
    [{ from: '2026-01-01' }, 'kept for 400 days'],
    [{ to: '2028-03-09', days: 400 }, 'kept for 400 days'],
    [{ from: '2028-03-01', to: '2028-03-02', days: 2 }, 'cannot be given with both'],
  ])('refuses %j', (query, message) => {
    expect(() => resolvePeriods(query, TODAY)).toThrow(message);
  });
});
