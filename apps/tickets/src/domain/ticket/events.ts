import type { Verdict } from '@crowsnest/contracts';
import type { WorkflowRef } from '@crowsnest/entities';
import type { TicketChange } from './ticket-changes';

/** The ticket has a new version. `entry.type` says what happened to it. */
export interface TicketChanged extends TicketChange {
  readonly type: 'ticketChanged';
  /** When the repository recovered, if this change ends its red period with a recovery. */
  readonly recoveredAt?: string;
  /** True if this change shows that the last recovery, if it is still red for the same reason, was none. */
  readonly isCorrection?: boolean;
}

export interface RunCounted {
  readonly type: 'runCounted';
  readonly at: string;
  readonly status: Verdict;
  /** Set if this run shows that a failure of the workflow was a flake. */
  readonly flakyWorkflow?: WorkflowRef;
}

/** What the rules decided. History, statistics, timers and the events on the bus are all derived from these. */
export type DomainEvent =
  | TicketChanged
  | RunCounted
  /** A flake that was counted at the time `at` is taken back, or counted again. */
  | { readonly type: 'flakeCorrected'; readonly at: string; readonly workflow: WorkflowRef; readonly change: 1 | -1 }
  | { readonly type: 'runIgnored' }
  | { readonly type: 'timerFired' }
  /** The ticket keeps its version, so that this cannot make a person's `If-Match` fail. */
  | { readonly type: 'discussionLinked' };
