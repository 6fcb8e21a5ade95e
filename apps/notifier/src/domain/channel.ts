import {
  getPriority,
  isRepoAllowed,
  isSameName,
  overlapsWatchTarget,
  type CauseRepo,
  type Channel,
  type Notice,
} from '@crowsnest/contracts';
import type { StoredChannel } from '@crowsnest/entities';

/** Makes the channel's pending retries due at once, because its earlier failures say nothing about how it is now. */
export function resetRetries(channel: StoredChannel): StoredChannel {
  return { ...channel, mends: (channel.mends ?? 0) + 1 };
}

export function toChannelResponse(channel: StoredChannel, isForAdmin: boolean): Channel {
  const { id, name, kind, events, repos, teams, priorities = null, remindAfter, isEnabled, createdAt } = channel;
  const settings = {
    repos,
    teams,
    priorities,
    groupByCause: groupsByCause(channel),
    remindAfter,
    isEnabled,
    createdAt,
  };
  return { id, name, kind, events, ...(isForAdmin && settings) };
}

/** A webhook's receiver is a program, which expects each ticket. */
export function groupsByCause({ groupByCause, kind }: StoredChannel): boolean {
  return groupByCause ?? kind !== 'webhook';
}

export function isSubscribed(channel: StoredChannel, { event, repo, team, ticket, watch, leftCause }: Notice): boolean {
  const { isEnabled, events, repos } = channel;
  if (!isEnabled || event === 'test' || !events.includes(event) || (leftCause && !groupsByCause(channel))) return false;
  const name = repo ?? '';
  if (ticket) return passesFilters(channel, { repo: name, team, priority: getPriority(ticket) });
  // Teams and priorities apply only to tickets: a radar's owner has chosen the channel, and a failing watch can affect
  // any team.
  return watch
    ? (repos?.some((pattern) => overlapsWatchTarget(pattern, name)) ?? true)
    : isRepoAllowed(repos ?? undefined, name);
}

export function passesFilters(
  { repos, teams, priorities }: StoredChannel,
  { repo, team, priority }: Pick<CauseRepo, 'repo' | 'team' | 'priority'>,
): boolean {
  return (
    isRepoAllowed(repos ?? undefined, repo) &&
    (teams?.some((wanted) => isSameName(wanted, team ?? '')) ?? true) &&
    (priorities?.includes(priority) ?? true)
  );
}
