import {
  ApiError,
  findItemChanges,
  getChangeVerb,
  getPriority,
  getWatchPatterns,
  groupsByCauseByDefault,
  isRepoAllowed,
  isSameName,
  patternsOverlap,
  type AuditFields,
  type CauseRepo,
  type Channel,
  type Notice,
} from '@crowsnest/contracts';
import { CHANNEL_SECRETS, type StoredChannel } from '@crowsnest/entities';
import { omit } from 'es-toolkit';
import { getAlert } from './alerts';
import { hasOwnUrl } from './kind-settings';

/** Makes the channel's pending retries due at once, because its earlier failures say nothing about how it is now. */
export function resetRetries(channel: StoredChannel): StoredChannel {
  return { ...channel, mends: (channel.mends ?? 0) + 1 };
}

export function assertEnabled({ isEnabled }: StoredChannel): void {
  if (!isEnabled) throw new ApiError('channel-off', 'The channel is turned off. Turn it on, or give it a new URL.');
}

export function toMemberResponse({ id, name, kind, events }: StoredChannel): Channel {
  return { id, name, kind, events };
}

export function getHeaders({ headers }: StoredChannel): Record<string, string> {
  return JSON.parse(headers ?? '{}') as Record<string, string>;
}

/** Only the secrets are left out. */
export function toAdminResponse(channel: StoredChannel, error: string | null): Channel {
  const { repos, teams, priorities = null, remindAfter, isEnabled, createdAt, to, from } = channel;
  const groupByCause = groupsByCause(channel);
  return {
    ...toMemberResponse(channel),
    repos,
    teams,
    priorities,
    groupByCause,
    remindAfter,
    digest: channel.digest?.schedule ?? null,
    isEnabled,
    createdAt,
    to,
    from,
    hasOwnUrl: hasOwnUrl(channel),
    headerNames: channel.headers ? Object.keys(getHeaders(channel)) : undefined,
    error,
  };
}

export function findChangedSecrets(before: StoredChannel | undefined, after: StoredChannel): (keyof StoredChannel)[] {
  return (CHANNEL_SECRETS.fields as (keyof StoredChannel)[]).filter((field) => before?.[field] !== after[field]);
}

/** An entry says that a secret has changed, but not to what. */
export function describeChannelChanges(
  before: readonly StoredChannel[],
  after: readonly StoredChannel[],
): AuditFields[] {
  const toFields = (channel?: StoredChannel): object | undefined =>
    channel && omit(toAdminResponse(channel, null), ['id', 'createdAt', 'hasOwnUrl', 'error']);
  return findItemChanges(before, after).flatMap(({ item, before: was, after: now }): AuditFields[] => {
    const changedSecrets = was && now ? findChangedSecrets(was, now) : [];
    if (changedSecrets.length === 0 && JSON.stringify(toFields(was)) === JSON.stringify(toFields(now))) return [];
    const fields = changedSecrets.length > 0 ? { ...toFields(now), changedSecrets } : toFields(now);
    return [
      {
        action: `channel.${getChangeVerb(was, now)}`,
        target: item.name,
        targetId: item.id,
        before: toFields(was),
        after: fields,
      },
    ];
  });
}

/** A webhook's receiver is a program, which expects each ticket. */
export function groupsByCause({ groupByCause, kind }: StoredChannel): boolean {
  return groupByCause ?? groupsByCauseByDefault(kind);
}

export function isSubscribed(channel: StoredChannel, notice: Notice): boolean {
  const { event, repo, team, ticket, watch, leftCause } = notice;
  if (channel.kind === 'pagerduty' && !getAlert(notice)) return false;
  const { isEnabled, events, repos } = channel;
  if (
    !isEnabled ||
    event === 'test' ||
    event === 'digest' ||
    !events.includes(event) ||
    (leftCause && !groupsByCause(channel))
  )
    return false;
  const name = repo ?? '';
  if (ticket) return passesFilters(channel, { repo: name, team, priority: getPriority(ticket) });
  // Teams and priorities apply only to tickets: a radar's owner has chosen the channel, and a failing watch can affect
  // any team.
  return watch
    ? (repos?.some((pattern) => getWatchPatterns(name).some((watched) => patternsOverlap(pattern, watched))) ?? true)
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
