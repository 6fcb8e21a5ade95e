/** What a team's maintainer may do with channels. */
import {
  ApiError,
  canManageTeam,
  matchesPattern,
  validationError,
  type Caller,
  type ChannelPatch,
} from '@crowsnest/contracts';
import type { StoredChannel } from '@crowsnest/entities';
import { difference } from 'es-toolkit';

/** A channel belongs to the teams that it is limited to. One for all teams is the admins'. */
export function canManageChannel(caller: Caller, { teams }: StoredChannel): boolean {
  return (teams ?? [null]).every((team) => canManageTeam(caller, team));
}

export function requireManagedChannel(caller: Caller, channel: StoredChannel): StoredChannel {
  if (canManageChannel(caller, channel)) return channel;
  throw new ApiError('forbidden', 'Only an admin, or a maintainer of all of its teams, may manage this channel.');
}

/** Only the parts of the destination that change are checked, because an admin may have chosen the others. */
export function assertChangeAllowed(
  caller: Caller,
  before: StoredChannel,
  after: StoredChannel,
  allowedHosts: readonly string[],
): void {
  if (caller.role === 'admin') return;
  if (!canManageChannel(caller, after))
    throw validationError(
      [
        {
          field: 'teams',
          message: `must be one or more of the teams that you maintain: ${caller.maintains?.join(', ')}`,
        },
      ],
      'forbidden',
    );

  const assertAllowed = (field: string, ...forms: string[]): void => {
    if (allowedHosts.some((pattern) => forms.some((host) => matchesPattern(pattern.toLowerCase(), host.toLowerCase()))))
      return;
    const hosts = allowedHosts.length > 0 ? `: ${allowedHosts.join(', ')}` : ', and there is none yet';
    throw validationError(
      [{ field, message: `must be at a host that an admin has allowed in CROWSNEST_TEAM_CHANNEL_HOSTS${hosts}` }],
      'forbidden',
    );
  };
  const { hostname, host } = new URL(after.url);
  const isRedirected = (['url', 'routingKey', 'headers'] as const).some((field) => after[field] !== before[field]);
  if (isRedirected && hostname) assertAllowed('url', hostname, host);
  // A display name can hold an address too, which a mailer may take for the real one.
  const getDomains = (mailboxes: readonly string[]): string[] => mailboxes.join(' ').match(/(?<=@)[^\s<>,;"@]*/g) ?? [];
  for (const domain of getDomains(difference(after.to ?? [], before.to ?? []))) assertAllowed('to', domain);
  for (const domain of getDomains(after.from && after.from !== before.from ? [after.from] : []))
    assertAllowed('from', domain);
}

/** A maintainer could otherwise read an admin's secrets, by pointing the channel at a receiver of their own. */
export function assertSecretsNotRedirected(
  caller: Caller,
  before: StoredChannel,
  after: StoredChannel,
  patch: ChannelPatch,
): void {
  if (caller.role === 'admin' || after.url === before.url) return;
  const field = (['routingKey', 'headers'] as const).find((name) => before[name] && patch[name] === undefined);
  if (field) throw validationError([{ field, message: 'must be given again with a new URL' }], 'forbidden');
}
