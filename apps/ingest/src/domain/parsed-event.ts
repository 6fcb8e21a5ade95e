/** What a producer's parser returns. */
import type { PlainEvent, RetiredWorkflows, Run, WorkflowList } from '@crowsnest/contracts';

export type ParsedRun = PlainEvent &
  Pick<
    Run,
    | 'failedJobs'
    | 'jobs'
    | 'origin'
    | 'parentRunId'
    | 'followsDefaultBranch'
    | 'isAttemptUnknown'
    | 'startedAfter'
    | 'queueId'
  >;

export interface IgnoredEvent {
  readonly ignored: string;
  readonly repo?: string;
}

/** A change of content, which has been handed to the mirrors. */
export interface ForwardedEvent {
  readonly forwardedRepo: string;
}

/** A repository that was archived or deleted. */
export interface RetiredRepo {
  readonly retired: Pick<Run, 'repo' | 'repoId'>;
}

/** A repository that was renamed, transferred or unarchived. */
export interface ConfirmedRepo {
  readonly confirmed: Pick<Run, 'repo' | 'repoId'>;
}

/** A branch that was deleted, or one workflow whose runs no longer count. */
export interface RemovedWorkflows {
  readonly removed: Omit<RetiredWorkflows, 'via' | 'acceptedAt'>;
}

/** The host's list of the workflows that can run. */
export interface ListedWorkflows {
  readonly listed: Omit<WorkflowList, 'via' | 'acceptedAt'>;
}

/** A further event that was found while a delivery was read. It is published, but the receipt does not count it. */
export interface RelatedEvent {
  readonly related: ParsedRun | IgnoredEvent | RemovedWorkflows | ListedWorkflows;
}

export type ParsedEvent = RelatedEvent['related'] | RetiredRepo | ConfirmedRepo | ForwardedEvent | RelatedEvent;
