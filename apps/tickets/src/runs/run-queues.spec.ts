import { range } from 'es-toolkit';
import { describe, expect, it } from 'vitest';
import { groupIntoQueues, selectRound } from './run-queues';

function runsOf(repo, count, fields = {}) {
  return range(count).map(() => ({ repo, ...fields }));
}

function selectRepos(...runs) {
  return selectRound(groupIntoQueues(runs.flat())).map((queue) => queue.runs[0].repo);
}

describe('selectRound', () => {
  const repos = range(300).map((index) => `acme/service-${index}`);

  it('takes the first 100 repositories when each has few runs', () => {
    expect(selectRepos(...repos.map((repo) => runsOf(repo, 2)))).toEqual(repos.slice(0, 100));
  });

  it('takes fewer repositories when they have more than 500 runs in all', () => {
    expect(selectRepos(...repos.map((repo) => runsOf(repo, 20)))).toEqual(repos.slice(0, 25));
  });

  it('leaves room for others beside a repository with a long backlog', () => {
    expect(selectRepos(runsOf('acme/busy', 5_000), runsOf('acme/quiet', 1))).toEqual(['acme/busy', 'acme/quiet']);
  });

  it('holds back a queue that shares an id with an earlier one', () => {
    const repoId = { host: 'github.com', id: '7' };
    expect(
      selectRepos(runsOf('acme/old', 1, { repoId }), runsOf('acme/new', 1, { repoId }), runsOf('acme/other', 1)),
    ).toEqual(['acme/old', 'acme/other']);
  });
});
