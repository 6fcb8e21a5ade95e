import {
  GithubQueryTooLargeError,
  GithubRequestError,
  GithubUnavailableError,
  type GithubClient,
  type GraphqlResponse,
} from '@crowsnest/github';
import { hash } from 'node:crypto';
import * as z from 'zod';
import { computeIssueStatistics, getVelocityStart } from '../domain/issue-statistics';
import { countSchema, parseResponse, repoSchema, timestampSchema, type SyncResult } from './schemas';

/** GitHub's limit for `nodes`. */
export const REPOS_PER_QUERY = 100;
const MAX_ISSUE_PAGES = 20;

const RECENT_ISSUES = `recent: issues(states: CLOSED, first: 100, after: $after, filterBy: { since: $since }) {
  nodes { createdAt closedAt } pageInfo { hasNextPage endCursor } }`;

/**
 * Each repository uses four connections, so 100 repositories cost 4 points. Release notes are large, so only a
 * fingerprint of the releases is read here.
 */
const REPOS_QUERY = `query ($ids: [ID!]!, $since: DateTime!, $after: String) { nodes(ids: $ids) { ... on Repository {
  id databaseId nameWithOwner description isPrivate isArchived stargazerCount createdAt primaryLanguage { name }
  latestRelease { databaseId }
  releases(first: 10, orderBy: { field: CREATED_AT, direction: DESC }) { totalCount nodes { databaseId publishedAt isPrerelease } }
  open: issues(states: OPEN) { totalCount }
  closed: issues(states: CLOSED) { totalCount }
  ${RECENT_ISSUES} } } }`;

const MORE_ISSUES_QUERY = `query ($id: ID!, $since: DateTime!, $after: String) { node(id: $id) { ... on Repository { ${RECENT_ISSUES} } } }`;

const totalSchema = z.object({ totalCount: countSchema });
const recentSchema = z.object({
  nodes: z.array(z.object({ createdAt: timestampSchema, closedAt: timestampSchema.nullable() }).nullable()),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
});
const nodeSchema = z.object({
  id: z.string(),
  databaseId: z.int(),
  nameWithOwner: z.string(),
  description: z.string().nullable(),
  isPrivate: z.boolean(),
  isArchived: z.boolean(),
  stargazerCount: countSchema,
  createdAt: timestampSchema,
  primaryLanguage: z.object({ name: z.string() }).nullable(),
  latestRelease: z.unknown(),
  releases: totalSchema.extend({ nodes: z.unknown() }),
  open: totalSchema,
  closed: totalSchema,
  recent: recentSchema,
});

export interface Overview extends SyncResult {
  /** Changes whenever a release is added, published or made again. Empty if there are none. */
  readonly releasesFingerprint?: string;
}

/** Returns one overview for each id, in the same order. A query that times out or is too large is split in half. */
export async function fetchOverviews(github: GithubClient, ids: readonly string[], now: Date): Promise<Overview[]> {
  let response: GraphqlResponse;
  try {
    response = await github.graphql(REPOS_QUERY, { ids, since: getVelocityStart(now) });
  } catch (failure) {
    if (ids.length === 1 || !(await isTooLarge(github, failure, now))) return ids.map(() => ({ failure }));
    const firstHalf = await fetchOverviews(github, ids.slice(0, ids.length / 2), now);
    return [...firstHalf, ...(await fetchOverviews(github, ids.slice(ids.length / 2), now))];
  }
  const { nodes } = response.data as { nodes?: unknown[] };
  const overviews: Overview[] = [];
  for (const index of ids.keys()) {
    const node = nodes?.[index];
    const overview = node ? toOverview(github, node, now) : Promise.reject(getNullNodeError(response, index));
    overviews.push(await overview.catch((failure: unknown) => ({ failure })));
  }
  return overviews;
}

async function isTooLarge(github: GithubClient, failure: unknown, now: Date): Promise<boolean> {
  if (failure instanceof GithubQueryTooLargeError) return true;
  if (!(failure instanceof GithubUnavailableError && (failure.status === 502 || failure.status === 504))) return false;
  // An empty query distinguishes an outage of GitHub from repositories that are slow to query.
  return github.graphql(REPOS_QUERY, { ids: [], since: getVelocityStart(now) }).then(
    () => true,
    () => false,
  );
}

function getNullNodeError({ errors }: GraphqlResponse, index: number): Error {
  const { type, message = 'no reason' } = errors?.find(({ path }) => path?.[1] === index) ?? {};
  if (type === 'NOT_FOUND')
    return new GithubRequestError(404, 'Not found on GitHub: the repository is deleted, private or not accessible');
  return type === 'FORBIDDEN'
    ? new GithubRequestError(403, `GitHub denied access: ${message}`)
    : new GithubUnavailableError(`GitHub returned null for the repository: ${message}`);
}

async function toOverview(github: GithubClient, rawNode: unknown, now: Date): Promise<Overview> {
  const node = parseResponse(nodeSchema, rawNode);
  const repo = parseResponse(repoSchema, {
    id: node.databaseId,
    node_id: node.id,
    full_name: node.nameWithOwner,
    description: node.description,
    language: node.primaryLanguage?.name,
    private: node.isPrivate,
    archived: node.isArchived,
    stargazers_count: node.stargazerCount,
    created_at: node.createdAt,
  });
  const releasesFingerprint =
    node.releases.totalCount === 0 ? '' : hash('sha1', JSON.stringify([node.latestRelease, node.releases]));
  try {
    const closed = [...node.recent.nodes];
    for (let { pageInfo } = node.recent, page = 1; pageInfo.hasNextPage && page < MAX_ISSUE_PAGES; page++) {
      const { data } = await github.graphql(MORE_ISSUES_QUERY, {
        id: node.id,
        since: getVelocityStart(now),
        after: pageInfo.endCursor,
      });
      const { recent } = parseResponse(z.object({ node: z.object({ recent: recentSchema }) }), data).node;
      closed.push(...recent.nodes);
      pageInfo = recent.pageInfo;
    }
    const issues = computeIssueStatistics(
      node.open.totalCount,
      node.closed.totalCount,
      closed.filter((issue) => issue !== null),
      now,
    );
    return { fetched: { repo }, issues, releasesFingerprint };
  } catch (failure) {
    return { fetched: { repo }, releasesFingerprint, failure };
  }
}
