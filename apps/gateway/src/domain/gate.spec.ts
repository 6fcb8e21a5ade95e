import { describe, expect, it } from 'vitest';
import { decideGate } from './gate';

const NOW = '2026-12-11T09:30:00.000Z';
const GREEN = { repoCount: 2, backlog: 0, failingCount: 0, failing: [] };
const watch = (fields) => ({ target: 'acme/*', status: 'ok', isStale: false, refusedCount: 0, ...fields });
const getMessages = (scope, workflows, ...watches) =>
  decideGate(scope, workflows, watches, NOW).reasons.map(({ message }) => message);

describe('the gate', () => {
  it('is open if everything is green and its watch is sound', () => {
    expect(decideGate('acme/*', GREEN, [watch()], NOW)).toEqual({
      repo: 'acme/*',
      isOpen: true,
      repoCount: 2,
      reasons: [],
    });
  });

  it('is closed by a failing workflow, and says why', () => {
    const failing = [
      {
        repo: 'acme/api',
        workflowName: 'CI',
        redSince: '2026-12-08T09:30:00.000Z',
        note: 'backend has not run since it failed',
      },
    ];
    expect(getMessages('acme/*', { repoCount: 1, failingCount: 3, failing })).toEqual([
      'acme/api: CI has been red for 3 d (backend has not run since it failed).',
      '2 more workflows are red.',
    ]);
  });

  it('is closed by reports that have not been applied', () => {
    expect(decideGate('acme/*', { ...GREEN, backlog: 30_000 }, [], NOW)).toMatchObject({
      isOpen: false,
      reasons: [{ kind: 'backlog', message: expect.stringContaining('30,000 earlier events') }],
    });
  });

  it('is closed by a name that matches nothing', () => {
    expect(decideGate('acme/typo', { ...GREEN, repoCount: 0 }, [], NOW)).toMatchObject({
      isOpen: false,
      reasons: [{ kind: 'unknown' }],
    });
  });

  it.each([
    [{ status: 'failing', error: 'No token' }, 'is failing: No token'],
    [{ isStale: true, lastPolledAt: NOW }, 'is stale'],
    [{ status: 'pending' }, 'first poll'],
    [{ refusedCount: 1, refusedRepos: ['acme/API'] }, 'cannot read the runs of acme/API'],
    [{ refusedCount: 101, refusedRepos: [] }, 'cannot read the runs of 101'],
  ])('is closed by a watch with %j, for any pattern that it covers', (fields, text) => {
    for (const scope of ['acme/api', 'acme/a*', '*/api', '*']) {
      expect(getMessages(scope, GREEN, watch(fields))).toEqual([expect.stringContaining(text)]);
    }
    expect(getMessages('other/*', GREEN, watch(fields))).toEqual([]);
  });

  it('is not closed because the runs of another repository cannot be read', () => {
    expect(getMessages('acme/api', GREEN, watch({ refusedCount: 1, refusedRepos: ['acme/web'] }))).toEqual([]);
  });
});
