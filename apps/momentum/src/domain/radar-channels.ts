import { isSameName, validationError } from '@crowsnest/contracts';

export interface KnownChannel {
  readonly id: string;
  readonly name: string;
}

/**
 * Turns the names or ids that a user gave into distinct channel ids. An id that the radar already has is dropped
 * silently if its channel has been deleted; any other unknown channel is an error.
 */
export function resolveChannelIds(
  requested: readonly string[],
  known: readonly KnownChannel[],
  currentIds: readonly string[] = [],
): string[] {
  const ids = requested.flatMap((nameOrId, index) => {
    const channel = known.find(({ id, name }) => isSameName(nameOrId, id) || isSameName(nameOrId, name));
    if (channel) return channel.id;
    if (currentIds.includes(nameOrId)) return [];
    throw validationError([{ field: `channels.${index}`, message: 'is not the name or the id of a channel' }]);
  });
  return [...new Set(ids)];
}
