import { isSameName, validationError, type ChannelPatch } from '@crowsnest/contracts';
import type { StoredChannel } from '@crowsnest/entities';
import type { Settings } from '@crowsnest/settings';
import { parseDestination } from './destination';
import { changeDigest } from './digests';
import { applyKindSettings } from './kind-settings';

/** Returns the channel with the patch applied. Throws a validation error if its settings are then invalid. */
export function applyChannelPatch(
  before: StoredChannel,
  patch: ChannelPatch,
  channels: readonly StoredChannel[],
  mail: Settings['mail'],
  now: string,
): StoredChannel {
  const {
    name = before.name,
    url,
    to,
    from,
    secret = before.secret,
    events = before.events,
    remindAfter = before.remindAfter,
  } = patch;
  const { repos = before.repos, teams = before.teams, isEnabled = before.isEnabled || url !== undefined } = patch;
  const { priorities = before.priorities, groupByCause = before.groupByCause } = patch;
  if (channels.some((other) => other.id !== before.id && isSameName(other.name, name)))
    throw validationError([{ field: 'name', message: 'is taken by another channel' }], 'name-taken');
  if (secret && before.kind !== 'webhook')
    throw validationError([{ field: 'secret', message: 'is only for a webhook' }]);
  // A new URL keeps the recipients and the sender, unless it names its own.
  const keepsRecipients = url === undefined || (/^smtp/i.test(url) && !/[?&]to=/.test(url));
  const given = {
    url: url ?? before.url,
    to: to ?? (keepsRecipients ? before.to : undefined),
    from: from ?? (/^smtp.*[?&]from=/i.test(url ?? '') ? undefined : before.from),
  };
  const after = {
    ...before,
    name,
    secret,
    remindAfter,
    isEnabled,
    events: [...new Set(events)],
    repos: repos?.length ? repos : null,
    teams: teams?.length ? teams : null,
    priorities: priorities?.length ? [...new Set(priorities)] : null,
    groupByCause,
    digest: changeDigest(before, patch, now),
    ...((url ?? to ?? from) !== undefined && parseDestination(before.kind, given, mail)),
  };
  return applyKindSettings(after, patch);
}

/** Returns the default name of a new channel, such as `slack` or `slack-2`. */
export function findFreeName(kind: string, channels: readonly StoredChannel[]): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? kind : `${kind}-${number}`;
    if (!channels.some((channel) => isSameName(channel.name, name))) return name;
  }
}
