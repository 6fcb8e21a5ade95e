import { isRepoAllowed, isSameName, type Channel, type Notice } from '@crowsnest/contracts';

/** As it is stored. Only `toChannelResponse` may show it. */
export interface StoredChannel extends Required<Channel> {
  readonly url: string;
  readonly to?: readonly string[];
  readonly from?: string;
  readonly secret?: string;
  /** How often it has been given a new destination, or has passed a test. A count, since replicas' clocks differ. */
  readonly mends?: number;
}

/** What has failed so far says nothing of how it is now, so nothing need wait for its retry. */
export function mended(channel: StoredChannel): StoredChannel {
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
    ? (repos?.some((pattern) => overlaps(pattern, name)) ?? true)
    : isRepoAllowed(repos ?? undefined, name);
  // A radar's owner has chosen the channel, and a watch that fails can blind any team.
  const hasTeam = !activity && !watch;
  const fitsTeam = !teams || !hasTeam || teams.some((wanted) => isSameName(wanted, team ?? ''));
  return fitsRepo && fitsTeam;
}

/** Whether a repository can fit both a pattern and a watch's target, which is `owner/repo` or `owner/*`. */
function overlaps(pattern: string, target: string): boolean {
  const stem = pattern.replace(/\*.*/, '*');
  return (
    isRepoAllowed([pattern], target) ||
    (target.endsWith('*') && (isRepoAllowed([target], stem) || isRepoAllowed([stem], target)))
  );
}
