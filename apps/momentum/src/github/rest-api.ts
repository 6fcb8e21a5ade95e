import { undefinedIfRejected, type GithubClient, type GithubReader, type RestResponse } from '@crowsnest/github';
import * as z from 'zod';
import { toDayNumber } from '../domain/days';
import { computeIssueStatistics, getVelocityStart, type IssueStatistics } from '../domain/issue-statistics';
import { ACTIVE_DAYS_KEPT, keepLatestDays } from '../domain/stall';
import {
  countSchema,
  parseResponse,
  repoSchema,
  timestampSchema,
  type FetchedRepo,
  type GithubRepo,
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
  updated_at: timestampSchema.optional(),
  closed_at: timestampSchema.nullish(),
  pull_request: z.unknown().optional(),
});

export const RELEASES_PER_SYNC = 100;
const MAX_PAGES = 10;
const MAX_CLOSING_PAGES = 3;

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

/** Returns the latest days on which issues were closed. GitHub cannot sort by that, and lists pull requests too. */
export async function fetchClosingDays(github: GithubReader, fullName: string): Promise<number[]> {
  const toDay = (instant: string): number => toDayNumber(new Date(instant));
  const path = `/repos/${fullName}/issues?state=closed&sort=updated&direction=desc&per_page=100`;
  const found: number[] = [];
  let known: number[] = [];
  // What was closed before this day may be on a page that has not been read.
  let firstCompleteDay = 0;
  for await (const { body, links } of paginate(github, path, MAX_CLOSING_PAGES)) {
    const issues = parseResponse(z.array(issueSchema), body);
    found.push(
      ...issues.flatMap(({ pull_request, closed_at }) => (closed_at && !pull_request ? toDay(closed_at) : [])),
    );
    const oldestUpdate = links.next && issues.at(-1)?.updated_at;
    firstCompleteDay = oldestUpdate ? toDay(oldestUpdate) : 0;
    known = keepLatestDays(found.filter((day) => day >= firstCompleteDay));
    if (known.length === ACTIVE_DAYS_KEPT) break;
  }
  // If none was reached, assume the latest day that is possible, so that no stall is reported too early.
  return known.length === 0 && firstCompleteDay > 0 ? [firstCompleteDay] : known;
}

export async function* paginate(
  github: GithubReader,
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

/** Returns undefined if GitHub gives no link to the last page, or if pull requests are turned off. */
async function countOpenPulls(github: GithubClient, { full_name }: GithubRepo): Promise<number | undefined> {
  const response = await undefinedIfRejected(github.get(`/repos/${full_name}/pulls?state=open&per_page=1`));
  if (!response) return undefined;
  const { body, links } = response;
  if (!links.next) return parseResponse(z.array(z.unknown()), body).length;
  return Number(links.last && new URL(links.last).searchParams.get('page')) || undefined;
}

/** Extracts the version from a tag such as `v1.2.3` or `core@1.2.3-rc.1`. Any other tag is returned as it is. */
function extractVersion(tag: string): string {
  return /(?<![\d.])\d+\.\d+(?:\.\d+)*(?:[-+][\w.+-]+)?$/.exec(tag)?.[0] ?? tag;
}
