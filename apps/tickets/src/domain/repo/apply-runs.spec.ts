import { describe, expect, it } from 'vitest';
import { at, ruleSet, runAt } from '../../testing/scenario';
import { splitDedupKeys } from '../deduplication/dedup-keys';
import { applyRuns } from './apply-runs';
import { createSnapshot } from './unit-of-work';

/** Applies the runs one at a time, and keeps what each would save. */
function applyInTurn(...runs) {
  const snapshot = createSnapshot([], [], []);
  const sealedKeys = new Map();
  const results = [];
  for (let step = 0; results.length < runs.length; step++) {
    const context = { snapshot, sealedKeys, rules: ruleSet(), newId: 'repo-' + step, now: Date.parse(at(100)) };
    const applied = applyRuns([runs[results.length]], context);
    results.push(...applied.results);
    for (const part of ['aliases', 'repos', 'tickets']) {
      for (const [key, value] of applied.unit[part]) snapshot[part].set(key, value);
    }
    for (const { id, keys } of applied.unit.runPages) {
      sealedKeys.set(id, new Set([...(sealedKeys.get(id) ?? []), ...splitDedupKeys(keys)]));
    }
  }
  return { results, tickets: [...snapshot.tickets.values()] };
}

const named = (repo, id) => ({ repo, repoId: id && { host: 'github.com', id } });

describe('deduplication', () => {
  it('counts a run once, and each of its attempts', () => {
    const { results } = applyInTurn(runAt(1), runAt(1, { reportId: 'again' }), runAt(1, { runAttempt: 2 }));
    expect(results).toEqual(['applied', 'duplicate', 'applied']);
  });

  it('recognizes a run whose key has been moved into a page', () => {
    const runs = Array.from({ length: 60 }, (_, index) => runAt(index + 1));
    expect(applyInTurn(...runs, runAt(1)).results.at(-1)).toBe('duplicate');
  });

  it('counts a report from inside a job and the webhook of that run as one', () => {
    const report = runAt(1, { source: 'gitlab-ci', finishedAt: undefined });
    const webhook = runAt(1, { source: 'gitlab-ci', isAttemptUnknown: true });
    const retry = { ...webhook, finishedAt: at(5) };
    expect(applyInTurn(report, webhook, retry).results).toEqual(['applied', 'duplicate', 'applied']);
    expect(applyInTurn(webhook, report).results).toEqual(['applied', 'duplicate']);
  });
});

describe('identifying the repository', () => {
  it('ignores the case of a name', () => {
    expect(applyInTurn(runAt(1), runAt(2, { repo: 'ACME/Api' })).tickets).toMatchObject([{ occurrenceCount: 2 }]);
  });

  it('follows a rename by id, and is not renamed back by a late run', () => {
    const { tickets } = applyInTurn(
      runAt(1, named('acme/old', '7')),
      runAt(3, named('acme/new', '7')),
      runAt(2, named('acme/old', '7')),
    );
    expect(tickets).toMatchObject([{ repo: 'acme/new', occurrenceCount: 3 }]);
  });

  it('keeps two ids from one host apart, even under one name', () => {
    expect(applyInTurn(runAt(1, named('acme/api', '7')), runAt(2, named('acme/api', '8'))).tickets).toHaveLength(2);
  });

  it('merges a renamed repository into the one known by its new name, and still recognizes its runs', () => {
    const first = runAt(1, named('acme/old', '7'));
    const { tickets, results } = applyInTurn(
      first,
      runAt(2, named('acme/new')),
      runAt(3, named('acme/new', '7')),
      first,
    );
    expect(tickets).toMatchObject([
      { status: 'done', mergedInto: tickets[1].id },
      { repo: 'acme/new', occurrenceCount: 2 },
    ]);
    expect(results.at(-1)).toBe('duplicate');
  });

  it('does not let a limited token reach another repository through its id', () => {
    const limited = runAt(2, { ...named('acme/mine', '7'), allowedRepos: ['acme/mine'] });
    expect(applyInTurn(runAt(1, named('acme/theirs', '7')), limited).tickets).toMatchObject([
      { repo: 'acme/theirs', occurrenceCount: 1 },
      { repo: 'acme/mine', occurrenceCount: 1 },
    ]);
  });
});
