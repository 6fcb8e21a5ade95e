import { MEGABYTE } from '@crowsnest/contracts';
import { sumBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import type { Range } from './dynalite';
import { getPartitionPrefix } from './layout';

const MAX_CACHED_LENGTH = 4 * MEGABYTE;
const ENTRY_OVERHEAD = 200;

/** The values that a query has read from LevelDB, and whether it stopped before the end of its range. */
export interface CachedQuery {
  readonly values: readonly string[];
  readonly isTruncated: boolean;
}

interface Partition {
  readonly byRange: Map<string, CachedQuery>;
  readonly length: number;
}

/**
 * Keeps what queries have read until something in their partition is written. An iterator costs several trips to the
 * thread pool, and most of the partitions that a list reads have not changed since the last one.
 */
export class QueryCache {
  private readonly partitions = new LRUCache<string, Partition>({
    maxSize: MAX_CACHED_LENGTH,
    maxEntrySize: MAX_CACHED_LENGTH / 8,
    sizeCalculation: ({ length }) => length,
  });

  /** The range must lie within one partition. */
  get(range: Range): CachedQuery | undefined {
    return this.partitions.get(getPartitionOf(range))?.byRange.get(JSON.stringify(range));
  }

  set(range: Range, { values, isTruncated }: CachedQuery): void {
    const partition = getPartitionOf(range);
    const rangeText = JSON.stringify(range);
    const { byRange = new Map<string, CachedQuery>(), length = 0 } = this.partitions.get(partition) ?? {};
    const added = ENTRY_OVERHEAD + rangeText.length + sumBy(values, (value) => value.length);
    this.partitions.set(partition, {
      byRange: byRange.set(rangeText, { values, isTruncated }),
      length: length + added,
    });
  }

  invalidate(writtenKeys: Iterable<string>): void {
    for (const key of writtenKeys) this.partitions.delete(getPartitionPrefix(key));
  }
}

function getPartitionOf({ gt, gte }: Range): string {
  return getPartitionPrefix(gt ?? gte ?? '');
}
