/** Options for an `LRUCache` of at most `count` entries. Its own `max` would allocate room for all of them at once. */
export function atMostEntries(count: number): { maxSize: number; sizeCalculation: () => number } {
  return { maxSize: count, sizeCalculation: () => 1 };
}
