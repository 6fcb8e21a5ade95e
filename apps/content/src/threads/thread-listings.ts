import type { IssueQuery } from '@crowsnest/contracts';
import {
  Issue,
  padThreadNumber,
  PullRequest,
  threadRanges,
  type KeyRange,
  type Repository,
  type Scoped,
  type ThreadState,
  type ThreadSummary,
  type ThreadType,
} from '@crowsnest/entities';
import { sum } from 'es-toolkit';
import { getState, type Thread } from '../model/thread';
import type { Listing } from '../paging/read-page';
import { fromRange, fromReferences, toSortable } from '../paging/sources';
import type { Reader } from '../store/reader';
import type { FilterFactory } from './thread-filters';

export interface ThreadSelection {
  readonly types: readonly ThreadType[];
  readonly state: IssueQuery['state'];
  readonly sort: IssueQuery['sort'];
  readonly isDescending: boolean;
  readonly filters: readonly FilterFactory[];
}

export function hasIndex({ filters, sort }: ThreadSelection): boolean {
  return filters.length === 0 && sort !== 'comments';
}

/** For a selection that has an index. It costs the same however many threads there are. */
export function buildIndexedListing(
  repo: Repository,
  { types, state, sort, isDescending }: ThreadSelection,
): Listing<Thread> {
  const states: ThreadState[] = state === 'all' ? ['OPEN', 'CLOSED'] : [state === 'open' ? 'OPEN' : 'CLOSED'];
  const getRanges = (type: ThreadType): KeyRange[] => {
    if (sort === 'updated') return states.map((indexedState) => threadRanges.byUpdate(repo.scope, type, indexedState));
    if (state === 'all') return [threadRanges.all(repo.scope, type)];
    return states.map((indexedState) => threadRanges.byNumber(repo.scope, type, indexedState));
  };
  // The state is checked again, since an index may lag.
  const resolve = (thread: Thread): Thread | undefined =>
    !thread.deleted_at && (state === 'all' || getState(thread) === state) ? thread : undefined;
  const counts = {
    ISSUE: { OPEN: repo.open_issues, CLOSED: repo.closed_issues },
    PR: { OPEN: repo.open_pulls, CLOSED: repo.closed_pulls },
  };
  return {
    sources: types.flatMap(getRanges).map((range) => fromRange(range, resolve)),
    isDescending,
    total: sum(types.flatMap((type) => states.map((indexedState) => counts[type][indexedState]))),
  };
}

/** Its positions are those of the indexes, so a cursor from either kind of listing works with the other. */
export async function buildSummaryListing(
  repo: Scoped,
  summaries: readonly ThreadSummary[],
  selection: ThreadSelection,
): Promise<Listing<Thread>> {
  const { sort, isDescending } = selection;
  const selected = await selectSummaries(summaries, selection);
  const getPosition = ({ number, updatedAt, comments = 0 }: ThreadSummary): string =>
    (sort === 'created' ? '' : sort === 'updated' ? `${updatedAt}#` : toSortable(comments)) + padThreadNumber(number);
  const source = fromReferences(selected, getPosition, (summary, reader) => loadThread(reader, repo, summary));
  return { sources: [source], isDescending, total: selected.length };
}

export async function selectSummaries(
  summaries: readonly ThreadSummary[],
  { types, state, filters }: Pick<ThreadSelection, 'types' | 'state' | 'filters'>,
): Promise<ThreadSummary[]> {
  let selected = summaries.filter(
    ({ pull, status }) =>
      types.includes(pull ? 'PR' : 'ISSUE') && (state === 'all' || (status === 'open') === (state === 'open')),
  );
  for (const createFilter of filters) if (selected.length > 0) selected = selected.filter(await createFilter(selected));
  return selected;
}

export async function loadThread(
  reader: Reader,
  { scope }: Scoped,
  { number, pull }: ThreadSummary,
): Promise<Thread | undefined> {
  const thread = await (pull
    ? reader.get(PullRequest, { scope, pr_number: number })
    : reader.get(Issue, { scope, issue_number: number }));
  return thread?.deleted_at ? undefined : thread;
}
