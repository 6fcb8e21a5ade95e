import { seededRandom } from '@crowsnest/testing';
import { errorMessage, sleep } from '@crowsnest/utils';

export interface ChaosOptions {
  readonly seed: number;
  readonly isShort: boolean;
}

/**
 * Called after a fault. It returns a function that lists the consumers that have not yet passed the records that
 * existed at that time.
 */
export type ProgressProbe = () => Promise<() => Promise<string[]>>;

const RECOVERY_TIMEOUT_MS = 30_000;

/** One run of the chaos test: the faults that it injected, and the violations that it saw. */
export class ChaosRun {
  readonly violations: string[] = [];
  readonly random: () => number;
  slowestSeconds = 0;
  faultCount = 0;

  constructor(seed: number) {
    this.random = seededRandom(seed);
    // Discard the first number, which is small for a small seed.
    this.random();
  }

  /** Lets the load run briefly, injects a fault, and waits until every consumer makes progress again. */
  async injectFault(what: string, inject: () => Promise<unknown>, probeProgress: ProgressProbe): Promise<void> {
    await sleep(300 + 1_500 * this.random());
    await inject();
    this.faultCount++;
    const startedAt = performance.now();
    let stuck = ['all'];
    let findStuck: Awaited<ReturnType<ProgressProbe>> | undefined;
    for (; stuck.length > 0 && performance.now() - startedAt < RECOVERY_TIMEOUT_MS; await sleep(250)) {
      try {
        findStuck ??= await probeProgress();
        stuck = await findStuck();
      } catch (error) {
        stuck = [errorMessage(error)];
      }
    }
    const seconds = (performance.now() - startedAt) / 1000;
    this.slowestSeconds = Math.max(this.slowestSeconds, seconds);
    console.log(`  ${what}: ${stuck.length > 0 ? 'STUCK' : 'moving again'} after ${seconds.toFixed(1)} s`);
    if (stuck.length > 0) this.violations.push(`stuck: 30 s after "${what}": ${stuck.join(', ')}`);
  }

  /** Prints the result. Returns true if there was no violation. */
  report(sent: string, violations: readonly string[]): boolean {
    const all = [...this.violations, ...violations];
    console.log(
      `  ${sent}\n  ${this.faultCount} faults injected; the slowest recovery took ${this.slowestSeconds.toFixed(1)} s; ${all.length} violations`,
    );
    for (const violation of all.slice(0, 30)) console.log(`  VIOLATION ${violation}`);
    return all.length === 0;
  }
}
