import type { SyncState } from '@crowsnest/contracts';
import { GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import { HOUR_MS, errorMessage, MINUTE_MS } from '@crowsnest/utils';
import type { Repository } from '../database/entities';
import { toDayNumber, startOfDay } from './days';

/** Where a repository goes when its time has come. A `syncing` one is due only if its replica has died. */
export const STATE_WHEN_DUE: Readonly<Record<SyncState, SyncState>> = {
  pending: 'syncing',
  synced: 'syncing',
  failed: 'retry',
  retry: 'syncing',
  syncing: 'syncing',
};

export type SyncStatus = Pick<Repository, 'sync_state' | 'sync_error' | 'sync_failures' | 'next_sync_at'>;

const FIRST_RETRY_MS = MINUTE_MS;
const MAX_RETRY_MS = HOUR_MS;

/** What GitHub refuses is asked for again the next day; what it could not answer, sooner. */
export function getStateAfterSync(
  { sync_failures }: Pick<Repository, 'sync_failures'>,
  failure: unknown,
  now: Date,
): SyncStatus {
  const tomorrow = startOfDay(toDayNumber(now) + 1);
  if (failure === undefined)
    return { sync_state: 'synced', sync_error: null, sync_failures: 0, next_sync_at: tomorrow };
  const backoffMs = Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** sync_failures);
  const waitMs = (failure instanceof GithubUnavailableError ? failure.retryAfterMs : undefined) ?? backoffMs;
  return {
    sync_state: 'failed',
    sync_error: errorMessage(failure),
    sync_failures: sync_failures + 1,
    next_sync_at: failure instanceof GithubRequestError ? tomorrow : new Date(now.getTime() + waitMs),
  };
}
