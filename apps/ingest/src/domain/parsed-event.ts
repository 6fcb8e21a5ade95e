/** What a producer's parser returns. */
import type { PlainEvent, Run } from '@crowsnest/contracts';

export type ParsedRun = PlainEvent & Pick<Run, 'failedJobs' | 'isAttemptUnknown' | 'startedAfter' | 'queueId'>;

export interface IgnoredEvent {
  readonly ignored: string;
  readonly repo?: string;
}

/** A repository that was archived or deleted. */
export interface RetiredRepo {
  readonly retired: Pick<Run, 'repo' | 'repoId'>;
}

/** A repository that was renamed, transferred or unarchived. */
export interface ConfirmedRepo {
  readonly confirmed: Pick<Run, 'repo' | 'repoId'>;
}

export type ParsedEvent = ParsedRun | IgnoredEvent | RetiredRepo | ConfirmedRepo;
