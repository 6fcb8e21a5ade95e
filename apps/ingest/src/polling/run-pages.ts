import type { PageState } from '@crowsnest/entities';
import { addMilliseconds, DAY_MS, earliest, MINUTE_MS } from '@crowsnest/utils';
import type { ActionsApi } from '../github/actions-api';
import type { GithubRun } from '../github/github-run';
import { AWAITED_FOR_MS, RERUN_DAYS, toIsoTime } from './poll-state';
import type { PollTask } from './poll-task';

export interface RunPages {
  /** The runs of the pages that have changed. */
  readonly runs: GithubRun[];
  readonly pages: PageState[];
  readonly pagesRead: number;
  readonly pagesChanged: number;
}

const MAX_PAGES = 50;
/** A run can be listed later than a newer one. */
const OVERLAP_MS = 10 * MINUTE_MS;

/** GitHub cannot list the runs that have changed, so this reads back to the oldest run that could have. */
export async function readRunPages(api: ActionsApi, task: PollTask): Promise<RunPages> {
  const { repository, state, isFirst, isDeep, now } = task;
  const { newest, unfinished, watchedSince } = state;
  const horizon = earliest([
    addMilliseconds(newest ?? watchedSince, -OVERLAP_MS),
    isDeep ? addMilliseconds(now, -RERUN_DAYS * DAY_MS) : undefined,
    ...Object.values(unfinished).filter((createdAt) => createdAt >= addMilliseconds(now, -AWAITED_FOR_MS)),
  ]);
  const runs: GithubRun[] = [];
  const pages: PageState[] = [...state.pages];
  let pagesChanged = 0;
  for (let pagesRead = 1; ; pagesRead++) {
    const page = await api.listRuns(repository.full_name, pagesRead, pages[pagesRead - 1]?.etag);
    if (page) {
      pagesChanged++;
      runs.push(...page.runs);
      pages[pagesRead - 1] = {
        etag: page.etag,
        hasNext: page.hasNext,
        oldest: earliest(page.runs.map((run) => toIsoTime(run.created_at))),
      };
    }
    const { hasNext, oldest = '' } = pages[pagesRead - 1] ?? {};
    if (isFirst || !hasNext || oldest < (horizon ?? now) || pagesRead === MAX_PAGES)
      return { runs, pages, pagesRead, pagesChanged };
  }
}
