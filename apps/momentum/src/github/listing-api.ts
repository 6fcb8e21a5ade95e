/** Lists repositories through REST. Each page holds 100 of them with their star counts. */
import type { RadarSource } from '@crowsnest/contracts';
import { GithubClients, GithubRequestError, type GithubReader } from '@crowsnest/github';
import { uniqBy } from 'es-toolkit';
import * as z from 'zod';
import { replaceAgeQualifiers } from '../domain/search-age';
import type { Coverage } from '../domain/source-status';
import { paginate } from './rest-api';
import { countSchema, parseResponse, repoSchema, timestampSchema, type GithubRepo } from './schemas';

const starSchema = z.object({ starred_at: timestampSchema, repo: repoSchema });
export type Star = z.infer<typeof starSchema>;

const searchSchema = z.object({
  total_count: countSchema,
  incomplete_results: z.boolean(),
  items: z.array(repoSchema),
});

const PER_PAGE = 100;

interface ListedPage {
  readonly repos: readonly GithubRepo[];
  readonly hasMore: boolean;
  readonly isIncomplete?: boolean;
}

export interface Listing {
  readonly repos: readonly GithubRepo[];
  readonly coverage: Coverage;
}

/** Private repositories are left out, although the server's token may see them. */
export async function fetchCandidates(
  clients: GithubClients,
  source: RadarSource,
  limit: number,
  now: Date,
): Promise<Listing> {
  const listed: GithubRepo[] = [];
  let hasMore = false;
  let isIncomplete = false;
  for await (const page of listPages(clients, source, Math.ceil(limit / PER_PAGE), now)) {
    listed.push(...page.repos);
    hasMore = page.hasMore;
    isIncomplete ||= page.isIncomplete === true;
  }
  const distinct = uniqBy(listed, ({ id }) => id);
  const repos = distinct.filter((repo) => !repo.private);
  const completeness = distinct.length < listed.length ? 'partial' : 'complete';
  return {
    repos: repos.slice(0, limit).map((repo) => z.object(repoSchema.shape).parse(repo)),
    coverage: isIncomplete ? 'incomplete' : hasMore || repos.length > limit ? 'cutOff' : completeness,
  };
}

/** Newest star first. */
export async function* listStarredPages(
  github: GithubReader,
  login: string,
  maxPages: number,
): AsyncGenerator<{ stars: Star[]; hasMore: boolean }> {
  const path = `/users/${login}/starred?per_page=${PER_PAGE}`;
  for await (const { body, links } of paginate(github, path, maxPages, 'application/vnd.github.star+json'))
    yield { stars: parseResponse(z.array(starSchema), body), hasMore: links.next !== undefined };
}

async function* listPages(
  clients: GithubClients,
  { owner, starredBy, search = '' }: RadarSource,
  maxPages: number,
  now: Date,
): AsyncGenerator<ListedPage, void> {
  if (owner !== undefined) return yield* listOwnedPages(await clients.forOwner(owner), owner, maxPages);
  const github = await clients.forPublicData();
  if (starredBy === undefined) return yield* listSearchPages(github, replaceAgeQualifiers(search, now), maxPages);
  for await (const { stars, hasMore } of listStarredPages(github, starredBy, maxPages))
    yield { repos: stars.map(({ repo }) => repo), hasMore };
}

async function* listOwnedPages(
  github: GithubReader,
  owner: string,
  maxPages: number,
): AsyncGenerator<ListedPage, void> {
  async function* list(path: string): AsyncGenerator<ListedPage, void> {
    for await (const { body, links } of paginate(github, `${path}&sort=pushed&per_page=${PER_PAGE}`, maxPages))
      yield { repos: parseResponse(z.array(repoSchema), body), hasMore: links.next !== undefined };
  }
  try {
    yield* list(`/orgs/${owner}/repos?type=public`);
  } catch (error) {
    if (!(error instanceof GithubRequestError && error.status === 404)) throw error;
    yield* list(`/users/${owner}/repos?type=owner`);
  }
}

/** GitHub gives no link beyond its 1,000th result, so only `total_count` shows that there are more. */
async function* listSearchPages(
  github: GithubReader,
  search: string,
  maxPages: number,
): AsyncGenerator<ListedPage, void> {
  // The best matches change from day to day, and a candidate needs readings on many days.
  const sort = /(^|\s)sort:/i.test(search) ? '' : '&sort=stars';
  const path = `/search/repositories?q=${encodeURIComponent(search)}${sort}&per_page=${PER_PAGE}`;
  let pages = 0;
  for await (const { body } of paginate(github, path, maxPages)) {
    const { total_count, incomplete_results, items } = parseResponse(searchSchema, body);
    yield { repos: items, hasMore: total_count > ++pages * PER_PAGE, isIncomplete: incomplete_results };
  }
}
