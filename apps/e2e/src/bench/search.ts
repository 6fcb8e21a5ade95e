/** Compares a search of many issues with one of a tenth as many, and with Gitea's. */
import { SEARCH_LIMITS } from '@crowsnest/contracts';
import { Cleanup, createTempFolder, Installation, waitUntilReady, type Api } from '@crowsnest/testing';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitUntilIdle } from './failures';
import { crowsnestTracker, giteaTracker } from './issue-workloads';
import { expectEqual } from './load';
import { onPeer, type Peers } from './peer-workloads';
import { buildIssue, createIssues, createRepos, type MadeUpIssue } from './search-data';
import { alternate, describeTarget, getSpread, printResult, rounded, type Spread } from './statistics';

interface Search {
  readonly name: string;
  readonly text?: string;
  readonly repo?: string;
  readonly isBug?: boolean;
}

const SEARCHES: readonly Search[] = [
  { name: 'a word in 0.02% of them', text: 'TS2322' },
  { name: 'a word in 0.5%', text: 'segfault' },
  { name: 'a word in 5%', text: 'timeout' },
  { name: 'a word in 40%', text: 'error' },
  { name: 'a phrase in 2%', text: 'connection refused' },
  { name: 'a word in 40%, a label and a state', text: 'error', isBug: true },
  { name: 'a word in 40%, in one repository', text: 'error', repo: 'repo3' },
  { name: 'only a label and a state', isBug: true },
];
const PAGE_SIZE = 30;
const REQUESTS_PER_ROUND = 15;

export async function measureSearch(largeSize: number, rounds: number, stock?: string, peers?: Peers): Promise<void> {
  const sizes = [largeSize / 10, largeSize];
  const requests = rounds * REQUESTS_PER_ROUND;
  const ours = await Cleanup.around(async (cleanup) => {
    const folder = stock ?? createTempFolder(cleanup);
    const servers = new Map<number, Api>();
    for (const size of sizes) servers.set(size, await startFilled(cleanup, join(folder, `${size}-issues`), size));
    return timeCrowsnest(servers, requests);
  });
  const theirs = peers && (await timeGitea(peers, sizes, requests));

  console.log(`\nThe first ${PAGE_SIZE} results of a search of ${sizes.map(rounded).join(' issues, and of ')}:`);
  for (const search of SEARCHES) {
    printPair(search.name, ours.get(search), (ratio) => describeTarget('within twice', ratio <= 2));
    printPair('  Gitea, with Bleve on SQLite', theirs?.get(search));
  }
}

function printPair(
  name: string,
  [small, large]: readonly Spread[] = [],
  describeRatio?: (ratio: number) => string,
): void {
  if (!small || !large) return;
  const ratio = large.median / small.median;
  printResult(name, small, ' ms');
  printResult(
    '    the larger',
    large,
    ' ms',
    `${rounded(ratio)} times as long`,
    ...(describeRatio ? [describeRatio(ratio)] : []),
  );
}

async function startFilled(cleanup: Cleanup, folder: string, size: number): Promise<Api> {
  const { api } = await new Installation(cleanup, { CROWSNEST_DATA_DIR: folder }).up();
  await waitUntilReady(api);
  const marker = `${folder}.filled`;
  if (existsSync(marker)) return api;
  const tracker = crowsnestTracker(api);
  const startedAt = performance.now();
  await createIssues(tracker, await createRepos(tracker, 'name'), 0, size, 200);
  await waitUntilIdle(api);
  console.log(
    `${rounded(size)} issues were created and indexed in ${rounded((performance.now() - startedAt) / 1000)} s.`,
  );
  writeFileSync(marker, '');
  return api;
}

async function timeCrowsnest(servers: ReadonlyMap<number, Api>, requests: number): Promise<Map<Search, Spread[]>> {
  const issues = Array.from({ length: Math.max(...servers.keys()) }, (_, index) => buildIssue(index));
  const results = new Map<Search, Spread[]>();
  for (const search of SEARCHES) {
    const q = [
      search.text && `"${search.text}"`,
      search.repo && `repo:admin/${search.repo}`,
      search.isBug && 'label:bug is:open',
    ];
    const path = `/api/v3/search/issues?q=${encodeURIComponent(q.filter(Boolean).join(' '))}&per_page=${PAGE_SIZE}`;
    for (const [size, api] of servers) {
      const expected = issues.slice(0, size).filter((issue) => isMatch(issue, search)).length;
      const { body } = await api.get<{ total_count: number }>(path);
      expectEqual(search.name, body.total_count, Math.min(expected, SEARCH_LIMITS.countedMatches));
    }
    const trials = new Map([...servers].map(([size, api]) => [size, () => timeRequest(api, path)]));
    await alternate(trials, REQUESTS_PER_ROUND);
    results.set(search, [...(await alternate(trials, requests)).values()]);
  }
  return results;
}

function isMatch({ title, body, repo, isBug }: MadeUpIssue, search: Search): boolean {
  return `${title} ${body}`.includes(search.text ?? '') && repo === (search.repo ?? repo) && (isBug || !search.isBug);
}

/** Gitea is slow to fill, so one instance grows from the smaller size to the larger. */
function timeGitea(peers: Peers, sizes: readonly number[], requests: number): Promise<Map<Search, Spread[]>> {
  return onPeer(peers.emptyGitea(), '/api/healthz', async (api) => {
    const tracker = giteaTracker(api);
    const labels = await createRepos(tracker, 'id');
    const results = new Map<Search, Spread[]>();
    for (const [index, size] of sizes.entries()) {
      await createIssues(tracker, labels, sizes[index - 1] ?? 0, size, 8);
      await waitUntilGiteaHasIndexed(api);
      for (const search of SEARCHES) {
        const times: number[] = [];
        while (times.length < REQUESTS_PER_ROUND + requests) times.push(await timeRequest(api, getGiteaPath(search)));
        results.set(search, [...(results.get(search) ?? []), getSpread(times.slice(REQUESTS_PER_ROUND))]);
      }
    }
    return results;
  });
}

function getGiteaPath({ text = '', repo, isBug }: Omit<Search, 'name'>): string {
  const query = new URLSearchParams({
    q: text,
    limit: String(PAGE_SIZE),
    ...(isBug ? { labels: 'bug', state: 'open' } : { state: 'all' }),
  });
  return `/api/v1/repos/${repo ? `bench/${repo}/issues` : 'issues/search'}?${query.toString()}`;
}

/** Its indexer works from a queue, and has caught up when a common word's count stops growing. */
async function waitUntilGiteaHasIndexed(api: Api): Promise<void> {
  const count = async (): Promise<number> =>
    Number((await api.get(getGiteaPath({ text: 'error' }))).headers.get('x-total-count'));
  let before = -1;
  let now = await count();
  while (now > before) {
    await sleep(10_000);
    [before, now] = [now, await count()];
  }
  if (now === 0) throw new Error('Gitea finds nothing');
}

async function timeRequest(api: Api, path: string): Promise<number> {
  const startedAt = performance.now();
  expectEqual(path, (await api.get(path)).status, 200);
  return performance.now() - startedAt;
}
