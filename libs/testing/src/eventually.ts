import { sleep } from '@crowsnest/utils';

/** A guard against hangs, not a measure of speed. */
export const TEST_TIMEOUT_MS = Number(process.env.TEST_TIMEOUT_MS ?? 90_000);

/** Tries until `check` stops throwing, and returns what it then returns. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  const giveUpAt = performance.now() + TEST_TIMEOUT_MS;
  for (let tries = 1; ; tries++) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > giveUpAt) throw error;
      await sleep(Math.min(100, 4 * tries));
    }
  }
}
