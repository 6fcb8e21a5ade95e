/** What a watch knows of one repository's runs, and which listed runs are news. Pages may be stale and in any order. */
import { DAY_MS, groupBy, addMilliseconds } from '@crowsnest/utils';
import type { GithubRun } from '../producers/github-run';
import type { KnownWorkflows } from './workflow-list';

export interface PageMark {
  readonly etag?: string;
  /** When its oldest run was created. */
  readonly oldest?: string;
  readonly hasNext: boolean;
}

interface Rank {
  readonly number: number;
  readonly attempt: number;
}

export interface PollState {
  /** As tickets was last told. */
  readonly name?: string;
  /** What finished before this was there for the first poll to see. */
  readonly watchedSince: string;
  readonly pages: readonly PageMark[];
  /** When the newest run that was read was created. */
  readonly newest?: string;
  /** By run id: the last attempt that has been dealt with, and the day on which it was first listed. */
  readonly seen: Readonly<Record<string, readonly [attempt: number, day: number]>>;
  /** By run id: when each run that has not finished was created. */
  readonly unfinished: Readonly<Record<string, string>>;
  /** By the workflow's id in reports. */
  readonly verdicts: Readonly<Record<string, Rank & { readonly isRed: boolean; readonly githubId?: string }>>;
  readonly workflows: KnownWorkflows;
  /** The ids of the workflows whose latest verdict may lie behind the pages that were read. */
  readonly unsearched?: 'all' | readonly string[];
  /** By subject: in how many polls its look-up has failed. */
  readonly tries?: Readonly<Record<string, number>>;
}

/** A run that counts, with its workflow's id in reports. */
export interface Candidate {
  readonly run: GithubRun;
  readonly key: string;
}

export interface Sorted {
  /** Each is reported, oldest first. */
  readonly news: Candidate[];
  /** For each workflow with no known verdict, its past runs, newest first. Only the first verdict is reported. */
  readonly pasts: Candidate[][];
}

/** GitHub lets a run be run again for 30 days. */
export const RERUN_DAYS = 31;
/** Within the 35 days for which tickets knows a run again. */
const NEWS_DAYS = 33;
/** A run that waits for longer, as for an approval, is left to the deep polls. */
export const AWAITED_FOR_MS = 3 * DAY_MS;
const MAX_SEEN = 5_000;
const MAX_UNFINISHED = 200;

export function createPollState(watchedSince: string): PollState {
  return { watchedSince, pages: [], seen: {}, unfinished: {}, verdicts: {}, workflows: { byId: {} } };
}

export function isFinished({ status, conclusion }: GithubRun): boolean {
  return status ? status === 'completed' : Boolean(conclusion);
}

export function getRank(run: GithubRun): Rank {
  return { number: run.run_number ?? 0, attempt: run.run_attempt ?? 1 };
}

export function compareRanks(a: Rank, b: Rank): number {
  return a.number - b.number || a.attempt - b.attempt;
}

export function outranksVerdict({ run, key }: Candidate, verdicts: PollState['verdicts']): boolean {
  const verdict = verdicts[key];
  return verdict !== undefined && compareRanks(getRank(run), verdict) > 0;
}

export function lastFinishedAttempt(run: GithubRun): number {
  return getRank(run).attempt - (isFinished(run) ? 0 : 1);
}

export function toIsoTime(time: string | null | undefined): string {
  const milliseconds = Date.parse(time ?? '');
  return new Date(Number.isNaN(milliseconds) ? 0 : milliseconds).toISOString();
}

export function groupUnseenRuns(
  candidates: readonly Candidate[],
  memory: PollState,
  isFirstPoll: boolean,
  now: string,
): Sorted {
  const isRecent = ({ run }: Candidate): boolean =>
    !isFirstPoll &&
    toIsoTime(run.updated_at) >= memory.watchedSince &&
    toIsoTime(run.updated_at) >= addMilliseconds(now, -NEWS_DAYS * DAY_MS) &&
    // GitHub touches a run again when its logs expire.
    toIsoTime(run.created_at ?? run.updated_at) >= addMilliseconds(now, -(NEWS_DAYS + RERUN_DAYS) * DAY_MS);
  const isNews = (candidate: Candidate): boolean =>
    candidate.run.id in memory.seen || isRecent(candidate) || outranksVerdict(candidate, memory.verdicts);
  const unseen = candidates.filter(({ run }) => lastFinishedAttempt(run) > (memory.seen[run.id]?.[0] ?? 0));
  const pasts = unseen.filter((candidate) => !isNews(candidate) && !(candidate.key in memory.verdicts));
  return {
    news: unseen
      .filter(isNews)
      .sort(
        ({ run: a }, { run: b }) =>
          toIsoTime(a.updated_at).localeCompare(toIsoTime(b.updated_at)) || compareRanks(getRank(a), getRank(b)),
      ),
    pasts: [...groupBy(pasts, ({ key }) => key).values()].map((runs) =>
      runs.sort((a, b) => compareRanks(getRank(b.run), getRank(a.run))),
    ),
  };
}

export function addSeenRuns(memory: PollState, runs: readonly GithubRun[], now: string): PollState {
  const today = Math.floor(Date.parse(now) / DAY_MS);
  const [seen, unfinished] = [{ ...memory.seen }, { ...memory.unfinished }];
  for (const run of runs) {
    const [attempt = -1] = seen[run.id] ?? [];
    // A stale page shows a run as it once was.
    if (lastFinishedAttempt(run) < attempt || (lastFinishedAttempt(run) === attempt && isFinished(run))) continue;
    if (lastFinishedAttempt(run) > attempt) seen[run.id] = [lastFinishedAttempt(run), today];
    if (isFinished(run)) delete unfinished[run.id];
    else unfinished[run.id] = toIsoTime(run.created_at);
  }
  const kept = Object.entries(seen).filter(([, [, day]]) => day >= today - NEWS_DAYS - 1);
  const awaited = Object.entries(unfinished).filter(
    ([, createdAt]) => createdAt >= addMilliseconds(now, -AWAITED_FOR_MS),
  );
  return {
    ...memory,
    seen: Object.fromEntries(kept.sort(([a], [b]) => Number(a) - Number(b)).slice(-MAX_SEEN)),
    unfinished: Object.fromEntries(awaited.slice(-MAX_UNFINISHED)),
  };
}
