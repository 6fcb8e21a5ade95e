import { randomUUID } from 'node:crypto';
import type { Run } from '@crowsnest/contracts';

/** A clean run: a failure of `acme/api`, unless the fields say otherwise. */
export function buildRun(fields: Partial<Run> = {}): Run {
  return {
    repo: 'acme/api',
    status: 'failure',
    source: 'custom',
    runAttempt: 1,
    reportId: randomUUID(),
    acceptedAt: new Date().toISOString(),
    via: 'api',
    ...fields,
  };
}

/** From 0 to 1. The seed is a whole number above 0. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** The same order for the same seed. */
export function shuffled<T>(items: readonly T[], seed: number): T[] {
  const random = seededRandom(seed);
  return items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
