import type { Run } from '@crowsnest/contracts';
import { Draft, type Snapshot } from '../repos/draft';
import { identify } from '../repos/identify';
import type { Repo } from '../repos/repo';
import { countFailure, openTicket } from '../tickets/ticket';
import { isOlder, stampOf, timeOf } from '../workflows/ranking';
import { findWorkflow, isSameWorkflow, latestWith, recordRun, refOf, withinLimits } from '../workflows/workflow-state';
import { RunSieve, type SealedMarks } from './run-memory';

export interface Circumstances {
  readonly snapshot: Snapshot;
  /** Holds `pagesToRead` of each repository that the runs' name or id leads to. */
  readonly sealedMarks: SealedMarks;
  readonly freshId: string;
  readonly now: number;
}

export interface Decision {
  readonly draft: Draft;
  /** If not, commit the draft, read again and decide again. */
  readonly areRunsApplied: boolean;
}

/** Decides what runs do to their repository and its ticket. They all give the same name, id and token patterns. */
export function applyRuns(runs: readonly [Run, ...Run[]], circumstances: Circumstances): Decision {
  const { snapshot, sealedMarks, freshId, now } = circumstances;
  const sieves = new Map<string, RunSieve>();
  const sieveOf = ({ id, memory }: Repo): RunSieve => {
    const sieve = sieves.get(id) ?? new RunSieve(id, memory, sealedMarks, now);
    sieves.set(id, sieve);
    return sieve;
  };

  const draft = new Draft(snapshot);
  const id = identify(draft, { runs, isCountedBy: (repo, run) => sieveOf(repo).knows(run), freshId, now });
  // Another repository has handed over its memory, whose pages can be read only once they are committed.
  if ([...draft.repos.keys()].some((changed) => changed !== id)) return { draft, areRunsApplied: false };

  const sieve = sieveOf(draft.repo(id));
  const fresh = runs.filter((run) => sieve.admit(run));
  for (const run of fresh) {
    if (run.status === 'failure') recordFailure(draft, id, run);
    draft.changeRepo(id, { workflows: recordRun(draft.repo(id).workflows, run) });
  }
  if (fresh.length > 0) {
    const { memory, sealed } = sieve.remembered();
    draft.changeRepo(id, { memory, workflows: withinLimits(draft.repo(id).workflows) });
    draft.runPages.push(...sealed);
  }
  return { draft, areRunsApplied: true };
}

function recordFailure(draft: Draft, id: string, run: Run): void {
  const repo = draft.repo(id);
  const ticket = draft.ticket(id);
  const isLatest = !ticket || isLatestFailure(repo, run);
  if (isLatest) draft.changeRepo(id, { latestFailure: { at: timeOf(run), ...refOf(run) } });
  draft.ticketChanges.push(ticket ? countFailure(ticket, run, isLatest) : openTicket(id, repo.name, run));
}

/** Within a workflow by rank, and across workflows by time. */
function isLatestFailure({ workflows, latestFailure: shown }: Repo, run: Run): boolean {
  const workflow = findWorkflow(workflows, run);
  const rival = workflow && latestWith('failure', workflow);
  if (rival && isOlder(stampOf(run), rival)) return false;
  return !shown || (workflow !== undefined && isSameWorkflow(workflow, shown)) || timeOf(run) >= shown.at;
}
