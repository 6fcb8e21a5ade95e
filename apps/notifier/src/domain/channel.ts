import { isRepoAllowed, isSameName, overlapsWatchTarget, type Channel, type Notice } from '@crowsnest/contracts';
import type { StoredChannel } from '@crowsnest/entities';

/** Makes the channel's pending retries due at once, because its earlier failures say nothing about how it is now. */
export function resetRetries(channel: StoredChannel): StoredChannel {
  return { ...channel, mends: (channel.mends ?? 0) + 1 };
}

export function toChannelResponse(channel: StoredChannel, isForAdmin: boolean): Channel {
  const { id, name, kind, events, repos, teams, remindAfter, isEnabled, createdAt } = channel;
  return { id, name, kind, events, ...(isForAdmin && { repos, teams, remindAfter, isEnabled, createdAt }) };
}

export function isSubscribed(
  { isEnabled, events, repos, teams }: StoredChannel,
  { event, repo, team, watch, activity }: Notice,
): boolean {
  if (!isEnabled || event === 'test' || !events.includes(event)) return false;
  const name = repo ?? '';
  const fitsRepo = watch
    ? (repos?.some((pattern) => overlapsWatchTarget(pattern, name)) ?? true)
    : isRepoAllowed(repos ?? undefined, name);
  // The team filter applies only to tickets: a radar's owner has chosen the channel, and a failing watch can affect any
  // team.
  const hasTeam = !activity && !watch;
  const fitsTeam = !teams || !hasTeam || teams.some((wanted) => isSameName(wanted, team ?? ''));
  return fitsRepo && fitsTeam;
}
