/** The addresses of GitHub's lists, and the rule for their `since` parameter. */
import type { UpstreamList } from '@crowsnest/entities';
import { GithubRequestError } from '@crowsnest/github';
import { addMilliseconds, MINUTE_MS } from '@crowsnest/utils';
import { formatTime } from '../../presenters/view';

export const PAGE_SIZE = 100;

/** The lists that can be sorted by update, so that a poll reads only what has changed. */
export type PolledList = Exclude<UpstreamList, 'labels' | 'milestones'>;

export const LIST_PATHS: Readonly<Record<UpstreamList, string>> = {
  labels: 'labels',
  milestones: 'milestones',
  issues: 'issues',
  pulls: 'pulls',
  comments: 'issues/comments',
  lineComments: 'pulls/comments',
};

/** A poll reads this many of the latest items again, in case GitHub shows a change later than a newer one. */
const OVERLAP_ITEMS = 10;
/** No more items can get an update time that is this old. */
const SETTLED_MS = 10 * MINUTE_MS;

export function isPolledList(list: UpstreamList): list is PolledList {
  return list !== 'labels' && list !== 'milestones';
}

/** The list of pull requests has no `since`. */
export function takesSince(list: UpstreamList): boolean {
  return isPolledList(list) && list !== 'pulls';
}

/** Oldest first, so that neither an update nor a new item moves anything to another page. */
export function getPassUrl(repo: string, list: UpstreamList, since?: string): string {
  return buildUrl(repo, list, isPolledList(list) ? { sort: 'created', direction: 'asc' } : {}, since);
}

/** Latest update first. What is updated while the pages are read moves to the front, where the next poll finds it. */
export function getPollUrl(repo: string, list: PolledList, since?: string): string {
  return buildUrl(repo, list, { sort: 'updated', direction: 'desc' }, since);
}

/** Chooses the `since` of later polls from the update times of a list's latest items. GitHub's `since` is inclusive. */
export function chooseSince(updateTimes: readonly string[], now: Date): string | undefined {
  const times = updateTimes.toSorted().reverse();
  const since = times.slice(0, OVERLAP_ITEMS).at(-1);
  // After a bulk change, every poll would otherwise page through all the items that share its second.
  const isCrowded = since !== undefined && times[PAGE_SIZE - 1] === since;
  return isCrowded && now.getTime() - Date.parse(since) > SETTLED_MS ? addMilliseconds(since, 1_000) : since;
}

/** GitHub answers 410 for a deleted issue, and for the issues of a repository that has them turned off. */
export function isMissing(error: unknown): boolean {
  return error instanceof GithubRequestError && (error.status === 404 || error.status === 410);
}

export async function undefinedIfMissing<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

function buildUrl(repo: string, list: UpstreamList, order: Record<string, string>, since?: string): string {
  const query = new URLSearchParams({
    ...(['issues', 'pulls', 'milestones'].includes(list) && { state: 'all' }),
    ...order,
    ...(since && takesSince(list) && { since: formatTime(since) ?? '' }),
    per_page: String(PAGE_SIZE),
  });
  return `/repos/${repo}/${LIST_PATHS[list]}?${query.toString()}`;
}
