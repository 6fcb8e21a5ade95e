import { factsOfGithubRun, type GithubRun } from '../producers/github-run';
import { reasonToIgnore, workflowIdOf } from '../producers/judge';
import type { Surroundings } from '../producers/producer';
import type { ListedRepo } from './listing';
import { lastFinishedAttempt, type Candidate, type RepoMemory } from './repo-memory';

export interface PollTask {
  readonly repository: ListedRepo;
  readonly memory: RepoMemory;
  /** It reads one page, and reports only each workflow's latest verdict. */
  readonly isFirst: boolean;
  /** It reads as far back as a run can be run again. */
  readonly isDeep: boolean;
  /** Whether there is quota to look for the verdict of one more workflow that is unsearched. */
  readonly maySearch: () => boolean;
  /** It reads the list of workflows, whether or not a run calls for that. */
  readonly isListing: boolean;
  readonly hasToken: boolean;
  readonly surroundings: Surroundings;
  readonly now: string;
}

export const VIA_WATCH = 'watch';

/** Of jobs, earlier attempts or workflows, so that one repository's backlog does not take the whole share. */
export const MAX_LOOK_UPS = 30;

/** The runs that count. */
export function candidatesIn(runs: readonly GithubRun[], { repository, surroundings }: PollTask): Candidate[] {
  // Pages can repeat a run, in two states.
  const furthest = new Map(
    [...runs].sort((a, b) => lastFinishedAttempt(a) - lastFinishedAttempt(b)).map((run) => [run.id, run]),
  );
  return [...furthest.values()].flatMap((run) => {
    const facts = factsOfGithubRun({ repository, run });
    return reasonToIgnore(facts, surroundings) ? [] : { run, key: workflowIdOf(facts, surroundings) ?? '' };
  });
}
