import { LIMITS, type User } from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';

/** An account that was deleted over 30 days ago is gone, even if its data has not been purged yet. */
export function getAccountState({ deletedAt }: User, now: Date): 'active' | 'deleted' | 'gone' {
  if (deletedAt === undefined) return 'active';
  return now.getTime() - Date.parse(deletedAt) < LIMITS.recoveryDays * DAY_MS ? 'deleted' : 'gone';
}

/** Only someone who deleted their own account may sign in again. A deletion without `deletedBy` counts as an admin's. */
export function isBlocked({ login, deletedAt, deletedBy }: User): boolean {
  return deletedAt !== undefined && deletedBy !== login;
}
