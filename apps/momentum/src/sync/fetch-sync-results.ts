import { GithubRequestError, type GithubClient, type GithubClients } from '@crowsnest/github';
import type { Settings } from '@crowsnest/settings';
import pMap from 'p-map';
import type { Repository } from '../database/entities';
import { getFirstRetainedDay, toDayNumber } from '../domain/days';
import { isGlitch } from '../domain/signals';
import { fetchOverviews, type Overview } from '../github/graphql-api';
import { fetchIssueStatistics, fetchReleases, fetchRepo } from '../github/rest-api';
import type { FetchedRepo, SyncResult } from '../github/schemas';
import { fetchStarHistory } from '../github/star-history-api';

export interface ClaimedRepo {
  readonly repository: Repository;
  readonly cached?: FetchedRepo;
}

const CONCURRENT_REPOS = 4;

/** Fetches the data of each repository from GitHub. It never throws: a failure is part of that repository's result. */
export async function fetchSyncResults(
  clients: GithubClients,
  due: readonly ClaimedRepo[],
  now: Date,
  config: Settings['momentum'],
): Promise<SyncResult[]> {
  const results = new Map<ClaimedRepo, SyncResult | undefined>();
  const byClient = new Map<GithubClient, ClaimedRepo[]>();
  for (const claimed of due) {
    try {
      const client = await clients.forRepo(claimed.repository.full_name);
      byClient.set(client, [...(byClient.get(client) ?? []), claimed]);
    } catch (failure) {
      results.set(claimed, { failure });
    }
  }
  for (const [client, group] of byClient) {
    const fetched = await fetchWithClient(client, group, now, config);
    for (const [index, claimed] of group.entries()) results.set(claimed, fetched[index]);
  }
  return due.map((claimed) => results.get(claimed) ?? {});
}

async function fetchWithClient(
  github: GithubClient,
  due: readonly ClaimedRepo[],
  now: Date,
  { retentionDays, thresholds }: Settings['momentum'],
): Promise<SyncResult[]> {
  const overviews = github.hasToken
    ? await fetchOverviews(
        github,
        due.map(({ repository }) => repository.node_id ?? ''),
        now,
      )
    : [];
  const fetchOne = async ({ repository, cached }: ClaimedRepo, index: number): Promise<SyncResult> => {
    const result: Overview = overviews[index] ?? {};
    const attempt = async <T>(read: () => Promise<T>): Promise<T | undefined> =>
      read().catch((failure: unknown) => void (result.failure ??= failure));

    // REST also distinguishes a blocked repository from a deleted one, and corrects an outdated node id.
    if (!github.hasToken || result.failure instanceof GithubRequestError) {
      result.failure = undefined;
      result.fetched = await attempt(() => fetchRepo(github, repository.github_id, cached));
    }
    const repo = result.fetched?.repo;
    if (!repo) return result;

    const today = toDayNumber(now);
    const from = Math.max((repository.history_day ?? -1) + 1, getFirstRetainedDay(now, retentionDays));
    // History is computed from today's count, so a glitch would be copied into enough days to be accepted as real.
    if (!isGlitch({ stars: repo.stargazers_count }, { stars: repository.current_stars }, thresholds)) {
      result.history = await attempt(() =>
        fetchStarHistory(github, repo, from, today, repository.history_day === null ? 'end' : 'start'),
      );
    }

    const { releasesFingerprint: fingerprint } = result;
    if (fingerprint === undefined) {
      // Only a fingerprint with quotes is an ETag. One that was stored with a token is a hash.
      result.releases = await attempt(() =>
        fetchReleases(github, repo, repository.releases_mark?.includes('"') ? repository.releases_mark : undefined),
      );
      result.issues = await attempt(() => fetchIssueStatistics(github, repo, now).catch(ignoreDisabledIssues));
    } else if (fingerprint !== repository.releases_mark) {
      result.releases = await attempt(async () => ({
        fingerprint,
        list: fingerprint === '' ? [] : ((await fetchReleases(github, repo))?.list ?? []),
      }));
    }
    return result;
  };
  return pMap(due, fetchOne, { concurrency: CONCURRENT_REPOS });
}

function ignoreDisabledIssues(error: unknown): undefined {
  if (error instanceof GithubRequestError && error.status === 410) return undefined;
  throw error;
}
