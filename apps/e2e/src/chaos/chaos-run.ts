import { seededRandom } from '@crowsnest/testing';
import { errorMessage, sleep } from '@crowsnest/utils';

export interface ChaosOptions {
  readonly seed: number;
  readonly isShort: boolean;
}

/** Called when the harm has ended. It returns a test of whether every consumer has passed all that there was by then. */
export type Mark = () => Promise<() => Promise<string[]>>;

const MOVING_AGAIN_MS = 30_000;

/** One run of blows, and what was seen to be wrong. */
export class Trial {
  readonly faults: string[] = [];
  readonly random: () => number;
  slowestSeconds = 0;
  blows = 0;

  constructor(seed: number) {
    this.random = seededRandom(seed);
    // The first is small for a small seed.
    this.random();
  }

  /** Lets the load run for a moment, does the harm, and waits for every consumer to move again. */
  async strike(what: string, harm: () => Promise<unknown>, mark: Mark): Promise<void> {
    await sleep(300 + 1_500 * this.random());
    await harm();
    this.blows++;
    const startedAt = performance.now();
    let stuck = ['all'];
    let stuckNow: Awaited<ReturnType<Mark>> | undefined;
    for (; stuck.length > 0 && performance.now() - startedAt < MOVING_AGAIN_MS; await sleep(250)) {
      try {
        stuckNow ??= await mark();
        stuck = await stuckNow();
      } catch (error) {
        stuck = [errorMessage(error)];
      }
    }
    const seconds = (performance.now() - startedAt) / 1000;
    this.slowestSeconds = Math.max(this.slowestSeconds, seconds);
    console.log(`  ${what}: ${stuck.length > 0 ? 'STUCK' : 'moving again'} after ${seconds.toFixed(1)} s`);
    if (stuck.length > 0) this.faults.push(`stuck: 30 s after "${what}": ${stuck.join(', ')}`);
  }

  /** Returns whether all held. */
  report(sent: string, faults: readonly string[]): boolean {
    const all = [...this.faults, ...faults];
    console.log(
      `  ${sent}\n  ${this.blows} blows; the slowest recovery took ${this.slowestSeconds.toFixed(1)} s; ${all.length} faults`,
    );
    for (const fault of all.slice(0, 30)) console.log(`  FAULT ${fault}`);
    return all.length === 0;
  }
}
