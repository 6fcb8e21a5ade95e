export interface ChunkLimit<T> {
  readonly max: number;
  readonly sizeOf: (item: T) => number;
}

/** Splits items, in order, so that no chunk passes any capacity. An item that alone passes one gets its own chunk. */
export function chunkByLimits<T>(items: readonly T[], ...capacities: readonly ChunkLimit<T>[]): [T, ...T[]][] {
  const chunks: [T, ...T[]][] = [];
  let loads: number[] = [];
  for (const item of items) {
    const weights = capacities.map(({ sizeOf: weigh }) => weigh(item));
    loads = weights.map((weight, index) => weight + (loads[index] ?? 0));
    const open = chunks.at(-1);
    if (open && capacities.every(({ max: most }, index) => (loads[index] ?? 0) <= most)) {
      open.push(item);
    } else {
      chunks.push([item]);
      loads = weights;
    }
  }
  return chunks;
}

export function chunksOf<T>(items: readonly T[], size: number): T[][] {
  return chunkByLimits(items, { max: size, sizeOf: () => 1 });
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
