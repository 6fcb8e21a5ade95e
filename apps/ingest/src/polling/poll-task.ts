import { toRawRun, type GithubRun } from '../producers/github-run';
import { findReasonToIgnore, buildWorkflowId } from '../domain/classify-run';
import type { ClassifyContext } from '../producers/producer';
import type { ListedRepo } from '../github/repo-lister';
import { lastFinishedAttempt, type Candidate, type PollState } from './poll-state';

export interface PollTask {
  readonly repository: ListedRepo;
  readonly memory: PollState;
  /** It reads one page, and reports only each workflow's latest verdict. */
  readonly isFirst: boolean;
  /** It reads as far back as a run can be run again. */
  readonly isDeep: boolean;
  /** Whether there is quota to look for the verdict of one more workflow that is unsearched. */
  readonly maySearch: () => boolean;
  /** It reads the list of workflows, whether or not a run calls for that. */
  readonly isListing: boolean;
  readonly hasToken: boolean;
  readonly context: ClassifyContext;
  readonly now: string;
}

export const VIA_WATCH = 'watch';

/** Of jobs, earlier attempts or workflows, so that one repository's backlog does not take the whole share. */
export const MAX_LOOK_UPS = 30;

/** The runs that count. */
export function findCandidates(runs: readonly GithubRun[], { repository, context }: PollTask): Candidate[] {
  // Pages can repeat a run, in two states.
  const furthest = new Map(
    [...runs].sort((a, b) => lastFinishedAttempt(a) - lastFinishedAttempt(b)).map((run) => [run.id, run]),
  );
  return [...furthest.values()].flatMap((run) => {
    const facts = toRawRun({ repository, run });
    return findReasonToIgnore(facts, context) ? [] : { run, key: buildWorkflowId(facts, context) ?? '' };
  });
}
