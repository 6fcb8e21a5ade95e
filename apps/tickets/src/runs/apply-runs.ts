import type { EventResult } from '@crowsnest/bus';
import type { Run } from '@crowsnest/contracts';
import { review } from '../policy/review';
import type { Rules } from '../policy/rules';
import { Casework } from '../repos/casework';
import { Draft, type Snapshot } from '../repos/draft';
import { identify } from '../repos/identify';
import type { Repo } from '../repos/repo';
import { causeOf } from '../tickets/ticket';
import { withinLimits } from '../workflows/workflow-state';
import { RunSieve, type SealedMarks } from './run-memory';
import { isAheadOfState, isInState, takeRepeat, takeRun } from './take-run';

export interface Circumstances {
  readonly snapshot: Snapshot;
  /** Holds `pagesToRead` of each repository that the runs' name or id leads to. */
  readonly sealedMarks: SealedMarks;
  readonly rules: Rules;
  readonly freshId: string;
  readonly now: number;
}

export interface Decision {
  readonly draft: Draft;
  /** One for each run. If there is none, commit the draft, read again and decide again. */
  readonly outcomes: readonly EventResult[];
}

/** Decides what runs do to their repository and its ticket. They all give the same name, id and token patterns. */
export function applyRuns(runs: readonly [Run, ...Run[]], circumstances: Circumstances): Decision {
  const { snapshot, sealedMarks, rules, freshId, now } = circumstances;
  const sieves = new Map<string, RunSieve>();
  const sieveOf = ({ id, memory }: Repo): RunSieve => {
    const sieve = sieves.get(id) ?? new RunSieve(id, memory, sealedMarks, now);
    sieves.set(id, sieve);
    return sieve;
  };

  const draft = new Draft(snapshot);
  const id = identify(draft, { runs, isCountedBy: (repo, run) => sieveOf(repo).knows(run), freshId, now });
  // Another repository has handed over its memory, whose pages can be read only once they are committed.
  if ([...draft.repos.keys()].some((changed) => changed !== id)) return { draft, outcomes: [] };

  const sieve = sieveOf(draft.repo(id));
  const work = new Casework(draft, id, rules, new Date(now).toISOString());
  const outcomes = runs.map((run): EventResult => {
    // A first poll can bring a run from before the marks begin.
    const isFresh =
      !(run.isBaseline && isInState(work.repo, run)) && (sieve.admit(run) || isAheadOfState(work.repo, run));
    if (isFresh) return takeRun(work, run);
    takeRepeat(work, run);
    return 'duplicate';
  });
  const hasNews = outcomes.some((outcome) => outcome !== 'duplicate');
  if (hasNews || sieve.hasLearnt) {
    const { memory, sealed } = sieve.remembered();
    draft.changeRepo(id, { memory, workflows: withinLimits(draft.repo(id).workflows) });
    draft.runPages.push(...sealed);
  }
  // After a rename or a merge, the ticket may be behind its repository.
  if (!hasNews || draft.aliases.size > 0) review(work, causeOf(runs[0]));
  work.finish();
  return { draft, outcomes };
}
