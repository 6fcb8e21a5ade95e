import { GithubRequestError, type GithubClient } from '@crowsnest/github';
import type { Settings } from '@crowsnest/settings';
import pMap from 'p-map';
import type { Repository } from '../database/entities';
import { toDayNumber, getFirstRetainedDay } from '../domain/days';
import { isGlitch } from '../domain/signals';
import type { FetchedRepo, SyncResult } from '../github/schemas';
import { fetchOverviews, type Overview } from '../github/graphql-api';
import { fetchIssueStatistics, fetchStarHistory, fetchReleases, fetchRepo } from '../github/rest-api';

export interface ClaimedRepo {
  readonly repository: Repository;
  readonly cached?: FetchedRepo;
}

const CONCURRENT_REPOS = 4;

/** Asks GitHub about each repository. It never throws: one's failure is among its findings. */
export async function fetchSyncResults(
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

    // REST also tells a block from a deletion, and mends a node id that GitHub no longer knows.
    if (!github.hasToken || result.failure instanceof GithubRequestError) {
      result.failure = undefined;
      result.fetched = await attempt(() => fetchRepo(github, repository.github_id, cached));
    }
    const repo = result.fetched?.repo;
    if (!repo) return result;

    const today = toDayNumber(now);
    const from = Math.max((repository.history_day ?? -1) + 1, getFirstRetainedDay(now, retentionDays));
    // The past is worked out from today's count, and would copy a glitch into enough days to be believed.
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
