/** Which events people are told of. Each rule takes what was heard of the subject before, and says what is known now. */
import {
  isRed,
  isSnoozed,
  type ChannelEvent,
  type MomentumEvent,
  type Notice,
  type Ticket,
  type TicketEvent,
  type WatchEvent,
} from '@crowsnest/contracts';
import { isSubscribed, type StoredChannel } from './channel';

export interface NotificationState {
  /** The number of the subject's last event that was applied. */
  readonly seen: number;
  /** Of a ticket that is open. `remindedAt` is by channel. */
  readonly open?: {
    readonly ticket: Ticket;
    readonly since: string;
    readonly remindedAt: Readonly<Record<string, string>>;
  };
  /** The ticket broke while it was snoozed. */
  readonly isOwed?: boolean;
}

export interface PendingNotification {
  readonly channel: StoredChannel;
  readonly notice: Notice;
}

export interface Decision {
  readonly heard: NotificationState;
  readonly notifications: readonly PendingNotification[];
}

export type Rule<Event> = (before: NotificationState, event: Event, channels: readonly StoredChannel[]) => Decision;

export const decideTicketEvent: Rule<TicketEvent> = (
  before,
  { subjectsequence: seen, time, data: { ticket, change } },
  channels,
) => {
  const isSilent = isSnoozed(ticket, time);
  const hasBroken = (change.turn === 'broke' && !change.isQuiet) || (before.isOwed === true && isRed(ticket));
  const isSameEpisode = before.open?.ticket.episode?.number === ticket.episode?.number;
  const { since = time, remindedAt = {} } = (isSameEpisode && before.open) || {};
  const heard = {
    seen,
    open: ticket.status === 'open' ? { ticket, since, remindedAt } : undefined,
    isOwed: (hasBroken && isSilent) || undefined,
  };
  if (isSilent || (change.isQuiet && !hasBroken)) return { heard, notifications: [] };

  // A channel gets the first of these that it isSubscribed, so one run is one message.
  const events = [hasBroken && 'broke', change.turn === 'fixed' && 'fixed', change.run && 'failure'].filter(
    Boolean,
  ) as ChannelEvent[];
  const notices = events.map((event) => ({ event, repo: ticket.repo, team: ticket.team, ticket, change }));
  return { heard, notifications: tell(existingAt(time, channels), notices) };
};

export const decideWatchEvent: Rule<WatchEvent> = (_, { subjectsequence: seen, time, data: { watch } }, channels) => ({
  heard: { seen },
  notifications: tell(existingAt(time, channels), [{ event: 'watch', repo: watch.target, team: null, watch }]),
});

export const decideMomentumEvent: Rule<MomentumEvent> = (
  _,
  { subjectsequence: seen, data: { activity, channels: named } },
  channels,
) => {
  const event = activity.release ? (activity.release.isPrerelease ? 'prerelease' : 'release') : 'signal';
  const attached = channels.filter(({ id }) => named.includes(id));
  return { heard: { seen }, notifications: tell(attached, [{ event, repo: activity.fullName, team: null, activity }]) };
};

/** A new channel is not sent a backlog. */
function existingAt(time: string, channels: readonly StoredChannel[]): StoredChannel[] {
  return channels.filter(({ createdAt }) => createdAt <= time);
}

function tell(channels: readonly StoredChannel[], notices: readonly Notice[]): PendingNotification[] {
  return channels.flatMap((channel) => {
    const notice = notices.find((candidate) => isSubscribed(channel, candidate));
    return notice ? { channel, notice } : [];
  });
}
