/** The issue workloads. Crowsnest and Gitea both implement GitHub's API, so they get the same requests. */
import { randomInt } from 'node:crypto';
import type { Api } from '@crowsnest/testing';
import { expectEqual, getRate, send, type Call, type LoadResult } from './load';
import type { Measure } from './measure';

export interface IssueTracker {
  readonly api: Api;
  readonly base: string;
  readonly login: string;
  /** The query that lists 50 open issues. */
  readonly listQuery: string;
}

export type IssueTrial = (tracker: IssueTracker, measure: Measure) => Promise<number>;

const ISSUES = 2_000;
const CONNECTIONS = 16;
const ISSUE = JSON.stringify({ title: 'CI failed', body: '3 tests failed' });
const COMMENT = JSON.stringify({ body: 'Failed again' });

export function crowsnestTracker(api: Api): IssueTracker {
  return { api, base: '/api/v3', login: 'admin', listQuery: 'state=open&per_page=50' };
}

export function giteaTracker(api: Api): IssueTracker {
  return { api, base: '/api/v1', login: 'bench', listQuery: 'state=open&type=issues&limit=50' };
}

/** `big` has 2,000 issues, and `new` takes those that are created while measuring. */
export async function seedIssues(tracker: IssueTracker): Promise<void> {
  for (const name of ['big', 'new']) await tracker.api.post(`${tracker.base}/user/repos`, { name });
  const next = (): Call => ({ path: `${getPath(tracker, 'big')}/issues`, body: ISSUE });
  await send(tracker.api, { connections: CONNECTIONS, amount: ISSUES, next });
}

export const createIssue: IssueTrial = async (tracker, measure) => {
  const count = async (): Promise<number> =>
    (await tracker.api.get<{ open_issues_count: number }>(getPath(tracker, 'new'))).body.open_issues_count;
  return measureWrites(tracker, measure, count, () => ({ path: `${getPath(tracker, 'new')}/issues`, body: ISSUE }));
};

export const createComment: IssueTrial = (tracker, measure) => {
  const count = async (): Promise<number> => {
    let comments = 0;
    for (let page = 1; page <= ISSUES / 50; page++) {
      const { body } = await tracker.api.get<{ comments: number }[]>(`${getListPath(tracker)}&page=${page}`);
      for (const issue of body) comments += issue.comments;
    }
    return comments;
  };
  return measureWrites(tracker, measure, count, () => ({
    path: `${getRandomIssuePath(tracker)}/comments`,
    body: COMMENT,
  }));
};

export const getIssue: IssueTrial = async (tracker, measure) =>
  getRate(await measure(createLoad(tracker, () => ({ path: getRandomIssuePath(tracker) }))));

export const listIssues: IssueTrial = async (tracker, measure) => {
  expectEqual('Issues in a page', (await tracker.api.get<unknown[]>(getListPath(tracker))).body.length, 50);
  return getRate(await measure(createLoad(tracker, () => ({ path: getListPath(tracker) }))));
};

async function measureWrites(
  tracker: IssueTracker,
  measure: Measure,
  count: () => Promise<number>,
  write: () => Call,
): Promise<number> {
  let expected = await count();
  const result = await measure(createLoad(tracker, () => (expected++, write())));
  expectEqual('Writes', await count(), expected);
  return getRate(result);
}

function createLoad({ api }: IssueTracker, next: () => Call): (seconds: number) => Promise<LoadResult> {
  return (seconds) => send(api, { connections: CONNECTIONS, seconds, next });
}

function getPath({ base, login }: IssueTracker, repo: string): string {
  return `${base}/repos/${login}/${repo}`;
}

function getRandomIssuePath(tracker: IssueTracker): string {
  return `${getPath(tracker, 'big')}/issues/${1 + randomInt(ISSUES)}`;
}

function getListPath(tracker: IssueTracker): string {
  return `${getPath(tracker, 'big')}/issues?${tracker.listQuery}`;
}
