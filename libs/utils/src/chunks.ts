export interface ChunkLimit<T> {
  readonly max: number;
  readonly sizeOf: (item: T) => number;
}

/**
 * Splits items, in order, into chunks that stay within every limit. An item that exceeds a limit gets its own chunk.
 */
export function chunkByLimits<T>(items: readonly T[], ...limits: readonly ChunkLimit<T>[]): [T, ...T[]][] {
  const chunks: [T, ...T[]][] = [];
  let totals: number[] = [];
  for (const item of items) {
    const sizes = limits.map(({ sizeOf }) => sizeOf(item));
    totals = sizes.map((size, index) => size + (totals[index] ?? 0));
    const current = chunks.at(-1);
    if (current && limits.every(({ max }, index) => (totals[index] ?? 0) <= max)) {
      current.push(item);
    } else {
      chunks.push([item]);
      totals = sizes;
    }
  }
  return chunks;
}

/** The same as `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, getKey: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = getKey(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export async function* inBatches<T>(items: AsyncIterable<T>, size: number): AsyncGenerator<T[]> {
  const batch: T[] = [];
  for await (const item of items) if (batch.push(item) >= size) yield batch.splice(0);
  if (batch.length > 0) yield batch;
}
