import type { Delivery } from './delivery';

/**
 * Returns what tells, for deliveries that are given oldest first, which must keep their order among themselves.
 * A ticket keeps its lane through a rename, and shares it with all other news under its repository's name.
 */
export function laneFinder(): (delivery: Delivery) => string {
  const lanes = new Map<string, string>();
  return ({ notice: { repo, ticket } }) => {
    const name = repo?.toLowerCase() ?? '';
    const keys = ticket ? [ticket.id, name] : [name];
    const lane = keys.map((key) => lanes.get(key)).find(Boolean) ?? name;
    for (const key of keys) lanes.set(key, lane);
    return lane;
  };
}
