/** Decides when each channel gets a message about a cause: when it opens, at intervals while it grows, and when it ends. */
import {
  CAUSE_LIMITS,
  PRIORITIES,
  SIGNATURE_STATUSES,
  type Cause,
  type CauseNotice,
  type CauseRepo,
  type ChannelEvent,
  type Notice,
  type SignatureStatus,
} from '@crowsnest/contracts';
import type { CauseMessages, CopiedCause, LastCauseMessage, StoredChannel } from '@crowsnest/entities';
import { addMilliseconds, earliest, HOUR_MS, latest, MINUTE_MS } from '@crowsnest/utils';
import { sortBy, uniq } from 'es-toolkit/array';
import { groupsByCause, passesFilters } from './channel';
import type { PendingNotification } from './notification-rules';
import { getReminderPeriodMs } from './reminders';

type Change = CauseNotice['change'];

interface Due {
  readonly change: Change;
  readonly at: string;
}

export interface CauseDecision {
  readonly messages: CauseMessages;
  readonly notifications: readonly PendingNotification[];
}

/** The time before each update about a cause that grows. The last one repeats. */
const UPDATE_GAPS_MS = [15 * MINUTE_MS, 30 * MINUTE_MS, HOUR_MS];

/** For a channel that groups by cause: the events of tickets that each kind of message stands for. */
const REPLACED_EVENTS: Readonly<Record<Change, readonly ChannelEvent[]>> = {
  opened: ['broke', 'failure'],
  grew: ['broke', 'failure'],
  reminder: ['reminder'],
  closed: ['fixed'],
};

export const NO_MESSAGES: CauseMessages = { seen: 0, isClosed: false, byChannel: {} };

export function decideCauseMessages(
  before: CauseMessages,
  { sequence, cause }: CopiedCause,
  repos: readonly CauseRepo[],
  channels: readonly StoredChannel[],
  now: string,
): CauseDecision {
  const byChannel: CauseMessages['byChannel'] = {};
  const notifications: PendingNotification[] = [];
  const dueTimes: string[] = [];
  for (const channel of channels) {
    const own = repos.filter((repo) => repo.status !== 'removed' && passesFilters(channel, repo));
    let last = before.byChannel[channel.id];
    // A channel that is newer than an open cause gets no message if its own repositories are no longer red.
    const mayNotifyFirstTime = !before.isClosed && (cause.status === 'done' || channel.createdAt <= cause.createdAt);
    const findDue = (): Due | undefined =>
      own.some(({ status }) => status === 'red')
        ? findNextWhileRed(channel, last, own, now)
        : findClosing(last, own, mayNotifyFirstTime, now);

    const due = findDue();
    if (due && due.at <= now) {
      const { change } = due;
      // If the cause was over before the channel got a message, this one message stands for the opening too.
      const standsFor: Change[] = change === 'closed' && (!last || last.isClosed) ? ['opened', 'closed'] : [change];
      const isSent = standsFor.some((kind) => wants(channel, kind)) || (change === 'closed' && last?.isAlerted);
      if (isSent) notifications.push({ channel, notice: toNotice(cause, own, change) });
      const updateCount = (last?.updateCount ?? 0) + Number(change === 'grew');
      last = {
        at: now,
        isClosed: change === 'closed',
        repoCount: own.length,
        failedAgainAt: getLastRelapse(own),
        updateCount,
        isAlerted: (channel.kind === 'pagerduty' && change !== 'closed' && (isSent || last?.isAlerted)) || undefined,
      };
    }
    if (last) byChannel[channel.id] = last;
    const next = findDue();
    if (next) dueTimes.push(next.at);
  }
  return {
    messages: { seen: sequence, isClosed: cause.status === 'done', nextAt: earliest(dueTimes), byChannel },
    notifications,
  };
}

function findNextWhileRed(
  channel: StoredChannel,
  last: LastCauseMessage | undefined,
  own: readonly CauseRepo[],
  now: string,
): Due | undefined {
  if (!own.some(({ status, isSnoozed }) => status === 'red' && !isSnoozed)) return undefined;
  if (!last || last.isClosed) return { change: 'opened', at: now };
  if (hasGrown(last, own)) {
    const gapMs = UPDATE_GAPS_MS[Math.min(last.updateCount, UPDATE_GAPS_MS.length - 1)] ?? HOUR_MS;
    return { change: 'grew', at: addMilliseconds(last.at, gapMs) };
  }
  return wants(channel, 'reminder')
    ? { change: 'reminder', at: addMilliseconds(last.at, getReminderPeriodMs(channel)) }
    : undefined;
}

/** A cause is over for a channel once none of the channel's own repositories is red for it. */
function findClosing(
  last: LastCauseMessage | undefined,
  own: readonly CauseRepo[],
  mayNotifyFirstTime: boolean,
  now: string,
): Due | undefined {
  const isDue = last
    ? !last.isClosed || hasGrown(last, own)
    : mayNotifyFirstTime && own.some(({ isSnoozed }) => !isSnoozed);
  return isDue ? { change: 'closed', at: now } : undefined;
}

function hasGrown({ repoCount, failedAgainAt = '' }: LastCauseMessage, own: readonly CauseRepo[]): boolean {
  return own.length > repoCount || (getLastRelapse(own) ?? '') > failedAgainAt;
}

function getLastRelapse(own: readonly CauseRepo[]): string | undefined {
  return latest(own.map(({ failedAgainAt }) => failedAgainAt));
}

function wants(channel: StoredChannel, change: Change): boolean {
  const { isEnabled, events } = channel;
  const isReplacement = groupsByCause(channel) && REPLACED_EVENTS[change].some((event) => events.includes(event));
  return isEnabled && (isReplacement || (change !== 'reminder' && events.includes('cause')));
}

function toNotice(cause: Cause, own: readonly CauseRepo[], change: Change): Notice {
  const count = (wanted: SignatureStatus): number => own.filter(({ status }) => status === wanted).length;
  // Whatever still needs someone comes first.
  const sorted = sortBy(own, [
    ({ status }) => SIGNATURE_STATUSES.indexOf(status),
    ({ priority }) => PRIORITIES.indexOf(priority),
    'repo',
  ]);
  return {
    event: 'cause',
    repo: null,
    team: null,
    cause: {
      ...cause,
      change,
      repoCount: own.length,
      redCount: count('red'),
      recoveredCount: count('recovered'),
      otherCount: count('other'),
      resolvedCount: count('resolved'),
      totalRepoCount: cause.repoCount,
      teams: uniq(own.flatMap(({ team }) => team ?? []))
        .sort()
        .slice(0, CAUSE_LIMITS.reposPerMessage),
      repos: sorted.slice(0, CAUSE_LIMITS.reposPerMessage),
    },
  };
}
