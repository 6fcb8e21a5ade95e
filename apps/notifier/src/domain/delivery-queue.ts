import type { QueuedDelivery } from '@crowsnest/entities';

/**
 * Deliveries with the same ordering key must be sent in order. Call the returned function on them oldest first. A
 * ticket keeps its key through a rename, and shares it with all other messages about its repository's name.
 */
export function createOrderingKeyFinder(): (delivery: QueuedDelivery) => string {
  const groups = new Map<string, string>();
  return ({ notice: { repo, ticket } }) => {
    const name = repo?.toLowerCase() ?? '';
    const keys = ticket ? [ticket.id, name] : [name];
    const group = keys.map((key) => groups.get(key)).find(Boolean) ?? name;
    for (const key of keys) groups.set(key, group);
    return group;
  };
}
