/** Decides which of a repository's listed runs are new. GitHub's pages may be stale and in any order. */
import type { PollState } from '@crowsnest/entities';
import { addMilliseconds, DAY_MS, groupBy } from '@crowsnest/utils';
import { compareRanks, getRank, type GithubRun } from '../github/github-run';

/** A run that counts. `key` is its workflow's id in reports. */
export interface Candidate {
  readonly run: GithubRun;
  readonly key: string;
}

export interface UnseenRuns {
  /** The runs to report, oldest first. */
  readonly newRuns: Candidate[];
  /** For each workflow with no known verdict, its past runs, newest first. Only the latest verdict counts on the ticket. */
  readonly pastRuns: Candidate[][];
}

/** GitHub allows a re-run for 30 days. */
export const RERUN_DAYS = 31;
/** Less than the 35 days for which the tickets service recognizes a duplicate. */
export const MAX_NEW_RUN_AGE_DAYS = 33;
/** A run that stays unfinished for longer, for example while it waits for an approval, is found by the deep polls. */
export const AWAITED_FOR_MS = 3 * DAY_MS;
const MAX_SEEN = 5_000;
const MAX_UNFINISHED = 200;

export function createPollState(watchedSince: string): PollState {
  return { watchedSince, pages: [], seen: {}, unfinished: {}, verdicts: {}, workflows: { byId: {} } };
}

export function isFinished({ status, conclusion }: GithubRun): boolean {
  return status ? status === 'completed' : Boolean(conclusion);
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
  state: PollState,
  isFirstPoll: boolean,
  now: string,
): UnseenRuns {
  const isRecent = ({ run }: Candidate): boolean =>
    !isFirstPoll &&
    toIsoTime(run.updated_at) >= state.watchedSince &&
    toIsoTime(run.updated_at) >= addMilliseconds(now, -MAX_NEW_RUN_AGE_DAYS * DAY_MS) &&
    // GitHub updates a run again when its logs expire.
    toIsoTime(run.created_at ?? run.updated_at) >= addMilliseconds(now, -(MAX_NEW_RUN_AGE_DAYS + RERUN_DAYS) * DAY_MS);
  const isNew = (candidate: Candidate): boolean =>
    candidate.run.id in state.seen || isRecent(candidate) || outranksVerdict(candidate, state.verdicts);
  const unseen = candidates.filter(({ run }) => lastFinishedAttempt(run) > (state.seen[run.id]?.[0] ?? 0));
  const pastRuns = unseen.filter((candidate) => !isNew(candidate) && !(candidate.key in state.verdicts));
  return {
    newRuns: unseen
      .filter(isNew)
      .sort(
        ({ run: a }, { run: b }) =>
          toIsoTime(a.updated_at).localeCompare(toIsoTime(b.updated_at)) || compareRanks(getRank(a), getRank(b)),
      ),
    pastRuns: [...groupBy(pastRuns, ({ key }) => key).values()].map((runs) =>
      runs.sort((a, b) => compareRanks(getRank(b.run), getRank(a.run))),
    ),
  };
}

export function addSeenRuns(state: PollState, runs: readonly GithubRun[], now: string): PollState {
  const today = Math.floor(Date.parse(now) / DAY_MS);
  const seen = { ...state.seen };
  const unfinished = { ...state.unfinished };
  for (const run of runs) {
    const [attempt = -1] = seen[run.id] ?? [];
    // A stale page can show an earlier state of a run.
    if (lastFinishedAttempt(run) < attempt || (lastFinishedAttempt(run) === attempt && isFinished(run))) continue;
    if (lastFinishedAttempt(run) > attempt) seen[run.id] = [lastFinishedAttempt(run), today];
    if (isFinished(run)) delete unfinished[run.id];
    else unfinished[run.id] = toIsoTime(run.created_at);
  }
  const kept = Object.entries(seen).filter(([, [, day]]) => day >= today - MAX_NEW_RUN_AGE_DAYS - 1);
  const awaited = Object.entries(unfinished).filter(
    ([, createdAt]) => createdAt >= addMilliseconds(now, -AWAITED_FOR_MS),
  );
  return {
    ...state,
    seen: Object.fromEntries(kept.sort(([a], [b]) => Number(a) - Number(b)).slice(-MAX_SEEN)),
    unfinished: Object.fromEntries(awaited.slice(-MAX_UNFINISHED)),
  };
}
