/** Numbers from 0 to 1 that are the same for the same seed, so that the demo looks alike each time. */
export function createSeededRandom(seed: number): () => number {
  let state = 1 + ((seed * 7_919) % 2_147_483_646);
  const next = (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  next();
  return next;
}
