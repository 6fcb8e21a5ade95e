/** Made-up issues for the search benchmark. Crowsnest and Gitea get the same ones. */
import { hash } from 'node:crypto';
import type { IssueTracker } from './issue-workloads';
import { send, type Call } from './load';

const REPO_COUNT = 20;
const VOCABULARY_SIZE = 50_000;
const TITLE_WORDS = 6;
const BODY_WORDS = 60;
const LABELED_SHARE = 0.2;

/** The share of issues that have each of these texts. */
const PLANTED_TEXTS = { TS2322: 0.0002, segfault: 0.005, timeout: 0.05, 'connection refused': 0.02, error: 0.4 };

export interface MadeUpIssue {
  readonly repo: string;
  readonly title: string;
  readonly body: string;
  readonly isBug: boolean;
}

function getSearchRepoName(index: number): string {
  return `repo${index % REPO_COUNT}`;
}

/** Always returns the same issue for an index. Its other words follow Zipf's law, as those of real text do. */
export function buildIssue(index: number): MadeUpIssue {
  const random = (purpose: string): number => hash('sha1', `${index} ${purpose}`, 'buffer').readUInt32BE() / 2 ** 32;
  const buildWords = (purpose: string, length: number): string[] =>
    Array.from(
      { length },
      (_, position) => `w${Math.floor(VOCABULARY_SIZE ** random(purpose + position)).toString(36)}x`,
    );
  const title = buildWords('title', TITLE_WORDS);
  const body = buildWords('body', BODY_WORDS);
  for (const [text, share] of Object.entries(PLANTED_TEXTS))
    if (random(text) < share) (random(`${text} in title`) < 0.2 ? title : body).push(text);
  return {
    repo: getSearchRepoName(index),
    title: title.join(' '),
    body: body.join(' '),
    isBug: random('label') < LABELED_SHARE,
  };
}

/** Returns how each repository's label `bug` is given to a new issue: by its name, or for Gitea by its id. */
export async function createRepos(
  { api, base, login }: IssueTracker,
  labelField: 'name' | 'id',
): Promise<Map<string, unknown>> {
  const labels = new Map<string, unknown>();
  for (let index = 0; index < REPO_COUNT; index++) {
    const name = getSearchRepoName(index);
    await api.post(`${base}/user/repos`, { name });
    const { body } = await api.post<Record<string, unknown>>(`${base}/repos/${login}/${name}/labels`, {
      name: 'bug',
      color: 'ee0701',
    });
    labels.set(name, body[labelField]);
  }
  return labels;
}

export async function createIssues(
  { api, base, login }: IssueTracker,
  labels: ReadonlyMap<string, unknown>,
  from: number,
  to: number,
  connections: number,
): Promise<void> {
  let index = from;
  const next = (): Call => {
    const { repo, title, body, isBug } = buildIssue(index++);
    return {
      path: `${base}/repos/${login}/${repo}/issues`,
      body: JSON.stringify({ title, body, labels: isBug ? [labels.get(repo)] : [] }),
    };
  };
  await send(api, { connections, amount: to - from, next });
}
