import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { chooseEntries } from './radar-filling';
import { findEntriesToDisplace } from './radar-limits';

const now = new Date('2027-03-10T12:00Z');
const limits = { reposPerRadar: 3, reposPerUser: 5 };
const withScore = (score, recordedAt = '2027-03-10') => ({ score, recordedAt });
const candidate = (github_id, score, stars = 0) => ({ github_id, stars, momentum: withScore(score) });
const entry = (radar_id, github_repo_id, is_pinned, score = 0) => ({
  radar_id,
  github_repo_id,
  is_pinned,
  momentum: withScore(score),
});
const choose = (context) => chooseEntries({ radarId: 'a', entries: [], limits, keepsEntries: false, now, ...context });
const candidates = [1, 2, 3, 4, 5].map((id) => candidate(id, id));

describe('a source', () => {
  it('gets the room that pinned entries and other radars leave', () => {
    expect(choose({ candidates })).toEqual([5, 4, 3]);
    expect(choose({ candidates, maxChosen: 1 })).toEqual([5]);
    expect(choose({ candidates, entries: [entry('a', 5, true), entry('a', 9, true)] })).toEqual([4]);
    expect(choose({ candidates, entries: [1, 7, 8, 9].map((id) => entry('b', id, false)) })).toEqual([5, 1]);
  });

  it('prefers an entry, and then stars, at equal scores, and ignores an old score', () => {
    const old = { github_id: 4, stars: 1, momentum: withScore(9, '2027-03-06') };
    const flat = [candidate(1, 0, 5), candidate(2, 0, 10), candidate(3, 0, 20), old];
    expect(choose({ candidates: flat, entries: [entry('a', 1, false)] })).toEqual([1, 3, 2]);
  });

  it('only fills free room if it must keep its entries', () => {
    expect(choose({ candidates, entries: [entry('a', 1, false), entry('a', 9, false)], keepsEntries: true })).toEqual([
      1, 9, 5,
    ]);
  });
});

describe('adding a repository', () => {
  it('displaces the chosen entry with the least momentum, on this radar or for the sake of the total', () => {
    const entries = [
      entry('a', 1, true),
      entry('a', 2, false, 5),
      entry('a', 3, false, 4),
      entry('b', 4, false, 1),
      entry('b', 5, false, 2),
    ];
    const displace = (radar, id) => findEntriesToDisplace(entries, radar, id, limits).map((row) => row.github_repo_id);
    expect([displace('a', 9), displace('c', 9), displace('c', 1)]).toEqual([[3], [4], []]);
  });
});

it('keeps within both limits, in any order of filling and adding', () => {
  const step = fc.record({
    radar: fc.constantFrom('a', 'b', 'c'),
    ids: fc.uniqueArray(fc.nat(9), { minLength: 1 }),
    isFill: fc.boolean(),
  });
  const property = fc.property(fc.array(step, { maxLength: 15, size: 'max' }), (steps) => {
    let entries = [];
    for (const { radar, ids, isFill } of steps) {
      const pinned = entries.filter(({ is_pinned }) => is_pinned);
      if (isFill) {
        const chosen = choose({ radarId: radar, entries, candidates: ids.map((id, index) => candidate(id, index)) });
        entries = [
          ...entries.filter((row) => row.radar_id !== radar || row.is_pinned),
          ...chosen.map((id) => entry(radar, id, false, id)),
        ];
      } else if (
        pinned.length < limits.reposPerRadar &&
        !entries.some((row) => row.radar_id === radar && row.github_repo_id === ids[0])
      ) {
        const displaced = findEntriesToDisplace(entries, radar, ids[0], limits);
        entries = [...entries.filter((row) => !displaced.includes(row)), entry(radar, ids[0], true)];
      }
      expect(entries).toEqual(expect.arrayContaining(pinned));
      expect(entries.filter(({ radar_id }) => radar_id === radar).length).toBeLessThanOrEqual(limits.reposPerRadar);
      expect(new Set(entries.map((row) => row.github_repo_id)).size).toBeLessThanOrEqual(limits.reposPerUser);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
