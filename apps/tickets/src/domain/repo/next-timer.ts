import { addMilliseconds, earliest, latest } from '@crowsnest/utils';
import type { Decision } from '../ticket/decision';
import { getAwaitedRuns } from '../ticket/expected-runs';

/**
 * Returns when the repository's timer is due after a decision. A timer that has become too early is left to fire and
 * set the next one, so a run that arrives in time writes no timer.
 */
export function getNextTimer(
  { state, events }: Decision,
  timerAt: string | undefined,
  now: string,
): string | undefined {
  const hasFired = timerAt !== undefined && timerAt <= now && events.some(({ type }) => type === 'timerFired');
  const pending = hasFired ? undefined : timerAt;
  const deadline = earliest([state.ticket?.snoozedUntil, ...getAwaitedRuns(state).map(({ dueAt }) => dueAt)]);
  // A new timer is never in the past, where it could have the same key as a timer that is being deleted.
  return earliest([pending, deadline && latest([deadline, addMilliseconds(now, 1)])]);
}
