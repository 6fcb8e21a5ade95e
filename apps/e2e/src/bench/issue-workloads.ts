/** Work on issues. Crowsnest and Gitea both speak GitHub's API, so they get the very same calls. */
import { randomInt } from 'node:crypto';
import type { Api } from '@crowsnest/testing';
import { expectEqual, rateOf, send, type Call, type Sent } from './load';
import type { Measure } from './workload';

export interface Forge {
  readonly api: Api;
  readonly base: string;
  readonly login: string;
  /** What asks for 50 open issues. */
  readonly listQuery: string;
}

export type ForgeTrial = (forge: Forge, measure: Measure) => Promise<number>;

const ISSUES = 2_000;
const CONNECTIONS = 16;
const ISSUE = JSON.stringify({ title: 'CI failed', body: '3 tests failed' });
const COMMENT = JSON.stringify({ body: 'Failed again' });

export function crowsnestForge(api: Api): Forge {
  return { api, base: '/api/v3', login: 'admin', listQuery: 'state=open&per_page=50' };
}

export function giteaForge(api: Api): Forge {
  return { api, base: '/api/v1', login: 'bench', listQuery: 'state=open&type=issues&limit=50' };
}

/** `big` has 2,000 issues, and `new` takes those that are created while measuring. */
export async function fillForge(forge: Forge): Promise<void> {
  for (const name of ['big', 'new']) await forge.api.post(`${forge.base}/user/repos`, { name });
  const next = (): Call => ({ path: `${getPath(forge, 'big')}/issues`, body: ISSUE });
  await send(forge.api, { connections: CONNECTIONS, amount: ISSUES, next });
}

export const createIssue: ForgeTrial = async (forge, measure) => {
  const count = async (): Promise<number> =>
    (await forge.api.get<{ open_issues_count: number }>(getPath(forge, 'new'))).body.open_issues_count;
  return countedWrites(forge, measure, count, () => ({ path: `${getPath(forge, 'new')}/issues`, body: ISSUE }));
};

export const createComment: ForgeTrial = (forge, measure) => {
  const count = async (): Promise<number> => {
    let comments = 0;
    for (let page = 1; page <= ISSUES / 50; page++) {
      const { body } = await forge.api.get<{ comments: number }[]>(`${listOf(forge)}&page=${page}`);
      for (const issue of body) comments += issue.comments;
    }
    return comments;
  };
  return countedWrites(forge, measure, count, () => ({ path: `${anyIssueOf(forge)}/comments`, body: COMMENT }));
};

export const getIssue: ForgeTrial = async (forge, measure) =>
  rateOf(await measure(loadOf(forge, () => ({ path: anyIssueOf(forge) }))));

export const listIssues: ForgeTrial = async (forge, measure) => {
  expectEqual('Issues in a page', (await forge.api.get<unknown[]>(listOf(forge))).body.length, 50);
  return rateOf(await measure(loadOf(forge, () => ({ path: listOf(forge) }))));
};

async function countedWrites(
  forge: Forge,
  measure: Measure,
  count: () => Promise<number>,
  write: () => Call,
): Promise<number> {
  let expected = await count();
  const sent = await measure(loadOf(forge, () => (expected++, write())));
  expectEqual('Writes', await count(), expected);
  return rateOf(sent);
}

function loadOf({ api }: Forge, next: () => Call): (seconds: number) => Promise<Sent> {
  return (seconds) => send(api, { connections: CONNECTIONS, seconds, next });
}

function getPath({ base, login }: Forge, repo: string): string {
  return `${base}/repos/${login}/${repo}`;
}

function anyIssueOf(forge: Forge): string {
  return `${getPath(forge, 'big')}/issues/${1 + randomInt(ISSUES)}`;
}

function listOf(forge: Forge): string {
  return `${getPath(forge, 'big')}/issues?${forge.listQuery}`;
}
