import { LIMITS, type User } from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';

/** Past its 30 days an account is gone, even before its data has been removed. */
export function getAccountState({ deletedAt }: User, now: Date): 'active' | 'deleted' | 'gone' {
  if (deletedAt === undefined) return 'active';
  return now.getTime() - Date.parse(deletedAt) < LIMITS.recoveryDays * DAY_MS ? 'deleted' : 'gone';
}
