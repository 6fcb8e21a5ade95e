import type { ItemKey } from './tables';

/**
 * Whether the key is that of an outbox item or a history page. Each change to a ticket writes one of each under a new
 * key. They are in no index, which the embedded engine relies on to write them faster.
 */
export function isNeverIndexed({ PK, SK }: ItemKey): boolean {
  return PK.startsWith('OUTBOX#') || (PK.startsWith('REPO#') && SK.startsWith('HISTORY#'));
}
