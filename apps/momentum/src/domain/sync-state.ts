import type { SyncState } from '@crowsnest/contracts';
import { GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import { errorMessage, HOUR_MS, MINUTE_MS } from '@crowsnest/utils';
import { startOfDay, toDayNumber } from './days';

/** The state that a repository enters when its sync is due. A `syncing` one is due only if its replica has died. */
export const STATE_WHEN_DUE: Readonly<Record<SyncState, SyncState>> = {
  pending: 'syncing',
  synced: 'syncing',
  failed: 'retry',
  retry: 'syncing',
  syncing: 'syncing',
};

/** The columns of `repositories` that schedule its next sync. */
export interface SyncStatus {
  sync_state: SyncState;
  sync_error: string | null;
  sync_failures: number;
  next_sync_at: Date;
}

const FIRST_RETRY_MS = MINUTE_MS;
const MAX_RETRY_MS = HOUR_MS;

export function getStateAfterSync(
  { sync_failures }: Pick<SyncStatus, 'sync_failures'>,
  failure: unknown,
  now: Date,
): SyncStatus {
  const tomorrow = startOfDay(toDayNumber(now) + 1);
  if (failure === undefined)
    return { sync_state: 'synced', sync_error: null, sync_failures: 0, next_sync_at: tomorrow };
  return {
    sync_state: 'failed',
    sync_error: errorMessage(failure),
    sync_failures: sync_failures + 1,
    next_sync_at: getRetryTime(failure, sync_failures, now),
  };
}

/** A request that GitHub rejected is retried the next day. One that it could not answer is retried sooner, with backoff. */
export function getRetryTime(failure: unknown, earlierFailures: number, now: Date): Date {
  if (failure instanceof GithubRequestError) return startOfDay(toDayNumber(now) + 1);
  const backoffMs = Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** earlierFailures);
  const waitMs = (failure instanceof GithubUnavailableError ? failure.retryAfterMs : undefined) ?? backoffMs;
  return new Date(now.getTime() + waitMs);
}
