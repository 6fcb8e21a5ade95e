/** The life of a tracker item: which call it needs next, and what a failed call means for it. */
import type { TrackerItem } from '@crowsnest/contracts';
import type { StoredTracker, StoredTrackerItem, TrackerSubject } from '@crowsnest/entities';
import { addMilliseconds, DAY_MS, HOUR_MS, MINUTE_MS } from '@crowsnest/utils';
import { RED, type Observation } from './build-state';
import type { TrackerError } from './tracker-error';

/** `find` looks for an issue whose creation was not confirmed, and `cancel` drops an item that is no longer needed. */
export type Step = 'create' | 'find' | 'cancel' | 'comment' | 'close' | 'reopen';

/** Jira's search can be minutes behind. Only a search that starts this long after a lost response counts as "not there". */
export const SEARCH_LAG_MS = 15 * MINUTE_MS;
const SEARCH_INTERVAL_MS = MINUTE_MS;

/** The last one repeats. */
const RETRY_DELAYS_MS = [10_000, MINUTE_MS, 5 * MINUTE_MS, 15 * MINUTE_MS, HOUR_MS];
/** A resolution can be undone, which resumes the episode. */
const FOLLOW_AFTER_END_MS = DAY_MS;
const RETRY_AFTER_END_MS = 35 * DAY_MS;

export function createItem(
  id: string,
  subject: TrackerSubject,
  tracker: StoredTracker,
  requestedBy: string | null,
  now: string,
): StoredTrackerItem {
  return {
    id,
    subject,
    requestedBy,
    trackerId: tracker.id,
    trackerName: tracker.name,
    createdAt: now,
    isLinked: false,
    isUnlinked: false,
    isClosed: false,
    mayBeClosed: false,
    build: RED,
    reported: 'red',
  };
}

export function withObservation(
  item: StoredTrackerItem,
  { build, isOver }: Observation,
  now: string,
): StoredTrackerItem {
  // Once the build's status has changed, the call that the tracker refused may no longer be needed.
  const clearsFailure = build.status !== item.build.status && !item.failure?.retryAt;
  return {
    ...item,
    build,
    overAt: isOver ? (item.overAt ?? now) : undefined,
    failure: clearsFailure ? undefined : item.failure,
  };
}

export function getNextStep(item: StoredTrackerItem, { onFixed }: StoredTracker): Step | undefined {
  const { issue, sent, build, reported, isClosed, isLinked, isUnlinked } = item;
  if (isUnlinked) return undefined;
  if (!issue) return sent ? 'find' : build.status === 'red' ? 'create' : 'cancel';
  if (reported !== build.status) return 'comment';
  if (build.status !== 'fixed') return isClosed || item.mayBeClosed ? 'reopen' : undefined;
  // An issue that was linked by hand may be about more than this build.
  return onFixed === 'close' && !isLinked && !isClosed ? 'close' : undefined;
}

export function isDue(
  { heldUntil = '', failure }: StoredTrackerItem,
  { revision }: StoredTracker,
  now: string,
): boolean {
  if (heldUntil > now) return false;
  return !failure || failure.trackerRevision !== revision || (failure.retryAt !== null && failure.retryAt <= now);
}

/** Whether nothing more will be done for it. */
export function isFinished(item: StoredTrackerItem, tracker: StoredTracker, now: string): boolean {
  const keepMs = getNextStep(item, tracker) ? RETRY_AFTER_END_MS : FOLLOW_AFTER_END_MS;
  return item.overAt !== undefined && addMilliseconds(item.overAt, keepMs) <= now;
}

export function withFailure(
  item: StoredTrackerItem,
  step: Step,
  error: TrackerError,
  { revision }: StoredTracker,
  now: string,
): StoredTrackerItem {
  const count = (item.failure?.count ?? 0) + 1;
  const delayMs = Math.max(RETRY_DELAYS_MS[count - 1] ?? HOUR_MS, error.retryAfterMs);
  return {
    ...item,
    heldUntil: undefined,
    mayBeClosed: item.mayBeClosed || (step === 'close' && error.mayHaveApplied),
    sent: step === 'create' && !error.mayHaveApplied ? undefined : item.sent,
    failure: {
      message: error.message,
      at: now,
      count,
      retryAt: error.isTransient ? addMilliseconds(now, delayMs) : null,
      trackerRevision: revision,
    },
  };
}

/** For a search that has found nothing, but was too early to be sure. */
export function describeUnconfirmed({ revision }: StoredTracker, now: string): StoredTrackerItem['failure'] {
  return {
    message: 'The tracker has not confirmed the item. Crowsnest looks for it there before it tries again',
    at: now,
    count: 1,
    retryAt: addMilliseconds(now, SEARCH_INTERVAL_MS),
    trackerRevision: revision,
  };
}

export function presentItem(item: StoredTrackerItem, tracker: StoredTracker | undefined): TrackerItem {
  const { id, trackerId, subject, issue, isLinked, requestedBy, createdAt } = item;
  const failure = tracker && item.failure;
  return {
    id,
    trackerId,
    tracker: tracker?.name ?? item.trackerName,
    ticketId: subject.episode === null ? null : subject.id,
    episode: subject.episode,
    causeId: subject.episode === null ? subject.id : null,
    status: !issue ? 'pending' : item.isClosed ? 'closed' : 'open',
    key: issue?.key ?? null,
    url: issue?.url ?? null,
    isLinked,
    requestedBy,
    createdAt,
    error: failure?.message ?? null,
    nextAttemptAt: failure?.retryAt ?? null,
  };
}
