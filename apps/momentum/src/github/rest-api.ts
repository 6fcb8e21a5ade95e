import { GithubRequestError, type GithubClient, type RestResponse } from '@crowsnest/github';
import { z } from 'zod';
import { toDayNumber } from '../domain/days';
import type { StarReading } from '../domain/signals';
import {
  computeIssueStatistics,
  countSchema,
  extractVersion,
  getVelocityStart,
  parseResponse,
  repoSchema,
  timestampSchema,
  type FetchedRepo,
  type GithubRepo,
  type IssueStatistics,
  type SyncResult,
} from './schemas';

const releaseSchema = z.object({
  id: z.int(),
  tag_name: z.string(),
  name: z.string().nullish(),
  body: z.string().nullish(),
  draft: z.boolean(),
  prerelease: z.boolean(),
  published_at: timestampSchema.nullish(),
});
const issueSchema = z.object({
  created_at: timestampSchema,
  closed_at: timestampSchema.nullish(),
  pull_request: z.unknown().optional(),
});
const weekSchema = z.object({ week: z.int(), days: z.array(countSchema) });

export const RELEASES_PER_SYNC = 100;
const MAX_PAGES = 10;
const WEEKS_PER_PAGE = 30;
const MAX_HISTORY_PAGES = 40;

/** Fetches by id, which survives a rename, or by name, which GitHub may redirect. */
export async function fetchRepo(
  github: GithubClient,
  repo: number | string,
  cached?: FetchedRepo,
): Promise<FetchedRepo> {
  const { body, etag } = await github.get(typeof repo === 'number' ? `/repositories/${repo}` : `/repos/${repo}`, {
    etag: cached?.etag,
  });
  return body === undefined && cached ? cached : { repo: parseResponse(repoSchema, body), etag };
}

/** Fetches the most recently created releases, without drafts. Returns undefined if the ETag still matches. */
export async function fetchReleases(
  github: GithubClient,
  { full_name }: GithubRepo,
  etag?: string,
): Promise<SyncResult['releases']> {
  const response = await github.get(`/repos/${full_name}/releases?per_page=${RELEASES_PER_SYNC}`, { etag });
  if (response.body === undefined) return undefined;
  const list = parseResponse(z.array(releaseSchema), response.body).flatMap(
    ({ id, tag_name, name, body, draft, prerelease, published_at }) =>
      draft || !published_at
        ? []
        : {
            github_id: id,
            tag_name,
            version: extractVersion(tag_name),
            name: name ?? null,
            body: body ?? null,
            is_prerelease: prerelease,
            published_at: new Date(published_at),
          },
  );
  return { fingerprint: response.etag ?? '', list };
}

/** Used when there is no token, which GraphQL requires. REST counts pull requests as issues, so they are subtracted. */
export async function fetchIssueStatistics(
  github: GithubClient,
  repo: GithubRepo,
  now: Date,
): Promise<IssueStatistics> {
  const search = async (state: string): Promise<number> => {
    const { body } = await github.get(
      `/search/issues?per_page=1&q=${encodeURIComponent(`repo:${repo.full_name} is:issue state:${state}`)}`,
    );
    return parseResponse(z.object({ total_count: countSchema, incomplete_results: z.literal(false) }), body)
      .total_count;
  };
  const closed = await search('closed');
  const pulls = await countOpenPulls(github, repo);
  const open =
    pulls === undefined || repo.open_issues_count === undefined
      ? await search('open')
      : Math.max(0, repo.open_issues_count - pulls);

  const recent = [];
  for await (const { body } of paginate(
    github,
    `/repos/${repo.full_name}/issues?state=closed&per_page=100&since=${getVelocityStart(now)}`,
    MAX_PAGES,
  )) {
    recent.push(...parseResponse(z.array(issueSchema), body).filter((issue) => !issue.pull_request));
  }
  return computeIssueStatistics(
    open,
    closed,
    recent.map((issue) => ({ createdAt: issue.created_at, closedAt: issue.closed_at })),
    now,
  );
}

/**
 * Computes the star count of each day from `from` to yesterday, by subtracting later stars from today's count. Daily
 * snapshots are taken at the start of a day, so missed days use `start` to match them. The first backfill uses `end`,
 * which leads up to the first snapshot.
 */
export async function fetchStarHistory(
  github: GithubClient,
  repo: GithubRepo,
  from: number,
  today: number,
  countAt: 'start' | 'end',
): Promise<StarReading[]> {
  const first = Math.max(from, repo.created_at ? toDayNumber(new Date(repo.created_at)) : 0);
  const history: StarReading[] = [];
  let stars = repo.stargazers_count;
  try {
    for (let page = 1; first < today && page <= (github.hasToken ? MAX_HISTORY_PAGES : 1); page++) {
      const { body } = await github.get(
        `/repos/${repo.full_name}/stargazers/history?per_page=${WEEKS_PER_PAGE}&page=${page}`,
      );
      const weeks = parseResponse(z.array(weekSchema), body);
      const newestFirst = weeks.flatMap(({ week, days }) =>
        days.map((gained, index) => ({ day: Math.round(week / 86_400) + index, gained })).reverse(),
      );
      for (const { day, gained } of newestFirst) {
        if (day < first || stars < gained) return history;
        if (day < today) history.push({ day, stars: countAt === 'start' ? stars - gained : stars });
        stars -= gained;
      }
      if (weeks.length < WEEKS_PER_PAGE) break;
    }
  } catch (error) {
    // Older servers do not have the route.
    if (!(error instanceof GithubRequestError)) throw error;
  }
  return history;
}

export async function* paginate(
  github: GithubClient,
  path: string,
  maxPages: number,
  accept?: string,
): AsyncGenerator<RestResponse> {
  let next: string | undefined = path;
  for (let page = 1; next && page <= maxPages; page++) {
    const response: RestResponse = await github.get(next, { accept });
    yield response;
    next = response.links.next;
  }
}

/** Returns undefined if GitHub gives no link to the last page. */
async function countOpenPulls(github: GithubClient, { full_name }: GithubRepo): Promise<number | undefined> {
  const { body, links } = await github.get(`/repos/${full_name}/pulls?state=open&per_page=1`);
  if (!links.next) return parseResponse(z.array(z.unknown()), body).length;
  return Number(links.last && new URL(links.last).searchParams.get('page')) || undefined;
}
