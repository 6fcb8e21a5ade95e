import { DAY_MS, earliest, addMilliseconds, MINUTE_MS } from '@crowsnest/utils';
import type { GithubRun } from '../producers/github-run';
import type { ActionsApi } from '../github/actions-api';
import type { PollTask } from './poll-task';
import { AWAITED_FOR_MS, toIsoTime, RERUN_DAYS, type PageMark } from './poll-state';

export interface RunPages {
  /** Of the pages that have changed. */
  readonly runs: GithubRun[];
  readonly pages: PageMark[];
  readonly pagesRead: number;
  readonly pagesChanged: number;
}

const MAX_PAGES = 50;
/** A run can be listed later than a newer one. */
const OVERLAP_MS = 10 * MINUTE_MS;

/** GitHub has no list of what has changed, so this reads back to the oldest run that could have. */
export async function readRunPages(api: ActionsApi, task: PollTask): Promise<RunPages> {
  const { repository, memory, isFirst, isDeep, now } = task;
  const { newest, unfinished, watchedSince } = memory;
  const horizon = earliest([
    addMilliseconds(newest ?? watchedSince, -OVERLAP_MS),
    isDeep ? addMilliseconds(now, -RERUN_DAYS * DAY_MS) : undefined,
    ...Object.values(unfinished).filter((createdAt) => createdAt >= addMilliseconds(now, -AWAITED_FOR_MS)),
  ]);
  const [runs, pages]: [GithubRun[], PageMark[]] = [[], [...memory.pages]];
  for (let [pagesRead, pagesChanged] = [1, 0]; ; pagesRead++) {
    const page = await api.runs(repository.full_name, pagesRead, pages[pagesRead - 1]?.etag);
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
