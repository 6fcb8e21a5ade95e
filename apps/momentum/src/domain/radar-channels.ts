import { acceptsEvent, isSameName, validationError, type ChannelEvent, type NamedChannel } from '@crowsnest/contracts';
import { union } from 'es-toolkit';

const RADAR_EVENTS: readonly ChannelEvent[] = ['signal', 'release', 'prerelease'];

/**
 * Turns the names or ids that a user gave into distinct channels. An id that the radar already has is dropped silently
 * if its channel has been deleted; any other unknown channel is an error.
 */
export function resolveChannels(
  field: string,
  requested: readonly string[],
  known: readonly NamedChannel[],
  currentIds: readonly string[] = [],
): NamedChannel[] {
  const channels = requested.flatMap((nameOrId, index) => {
    const channel = known.find(({ id, name }) => isSameName(nameOrId, id) || isSameName(nameOrId, name));
    if (channel) return channel;
    if (currentIds.includes(nameOrId)) return [];
    throw validationError([{ field: `${field}.${index}`, message: 'is not the name or the id of a channel' }]);
  });
  return [...new Set(channels)];
}

/** Says why channels would get nothing from a radar, and what to change. */
export function getChannelWarnings(notified: readonly NamedChannel[], withDigest: readonly NamedChannel[]): string[] {
  return union(notified, withDigest).flatMap((channel) => {
    const { name, kind, events, isEnabled, hasDigest } = channel;
    if (!acceptsEvent(kind, 'signal'))
      return `The channel ${name} cannot take signals, releases or digests. Choose one of another kind.`;
    const warnings: string[] = [];
    if (notified.includes(channel) && !RADAR_EVENTS.some((event) => events.includes(event)))
      warnings.push(
        `The channel ${name} takes neither signals nor releases, so it will not hear of this radar. Ask an admin to add them to its events, in Settings or with: crowsnest channel edit NAME --events ${[...events, 'signal', 'release'].join()}`,
      );
    if (withDigest.includes(channel) && !hasDigest)
      warnings.push(`The channel ${name} has no weekly digest. Ask an admin to schedule one.`);
    if (isEnabled === false) warnings.push(`The channel ${name} is turned off. Ask an admin to turn it on.`);
    return warnings;
  });
}
