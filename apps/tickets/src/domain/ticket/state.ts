import { ApiError, type Ticket } from '@crowsnest/contracts';
import type {
  CauseLink,
  KnownDiagnosis,
  MissedRun,
  StoredWorkflowList,
  WorkflowRef,
  WorkflowState,
} from '@crowsnest/entities';
import type { RepoPolicy } from '../policy/policy';

/** Everything that the ticket rules know about one repository. */
export interface State {
  /** The id of the repository, and of its ticket. */
  readonly id: string;
  readonly repoName: string;
  /** True if the repository was merged into another one, which now receives its runs. */
  readonly isMerged: boolean;
  readonly policy: RepoPolicy;
  readonly ci: CiState;
  /** Absent until the repository's first failure. */
  readonly ticket?: Ticket;
  /** The sequence number of the last request from the ticket's discussion that was handled. */
  readonly lastAnsweredRequest?: number;
}

/** A repository's workflows, and the facts that decide whether their failures count as red. */
export interface CiState {
  readonly workflows: readonly WorkflowState[];
  /** The host's latest list of the workflows that can run. */
  readonly workflowList?: StoredWorkflowList;
  /** The expected runs that did not come, and were each counted as a failure. */
  readonly missedRuns: readonly MissedRun[];
  /** The failure that the ticket shows. */
  readonly latestFailure?: WorkflowRef & { readonly at: string };
  /** The diagnoses that the ticket shows, and those that have arrived before their runs. */
  readonly diagnoses?: readonly KnownDiagnosis[];
  readonly causeLinks?: readonly CauseLink[];
  /** When a person last resolved the ticket, or the repository was retired. */
  readonly resolvedAt?: string;
  /** True if a person has reopened the ticket and no run has passed since. */
  readonly isHeldOpen?: boolean;
  /** When the repository was archived or deleted, unless a run has finished since. */
  readonly retiredAt?: string;
  /** What is needed to undo the last retirement. */
  readonly retirement?: { readonly at: string; readonly earlierResolvedAt?: string };
  /** Set if the repository was archived or deleted on one host while it has workflows on another. */
  readonly retiredHost?: { readonly host: string; readonly at: string };
  /** When the host last showed the repository as not archived. */
  readonly confirmedAt?: string;
}

export const INITIAL_CI_STATE: CiState = { workflows: [], missedRuns: [] };

export function updateCi(state: State, fields: Partial<CiState>): State {
  return { ...state, ci: { ...state.ci, ...fields } };
}

export function requireTicket({ ticket }: State): Ticket {
  if (!ticket) throw new ApiError('not-found', 'There is no ticket with this id.');
  return ticket;
}
