import { seededRandom } from '@crowsnest/testing';
import { errorMessage, sleep } from '@crowsnest/utils';

export interface ChaosOptions {
  readonly seed: number;
  readonly isShort: boolean;
  /** Selects the long mode, which injects this many faults, and keeps each one brief. */
  readonly faultCount?: number;
}

/**
 * Called after a fault. It returns a function that lists the consumers that have not yet passed the records that
 * existed at that time.
 */
export type ProgressProbe = () => Promise<() => Promise<string[]>>;

export interface Fault {
  /** The name under which it is counted. */
  readonly kind: string;
  inject(): Promise<unknown>;
}

const RECOVERY_TIMEOUT_MS = 30_000;

/** One run of the chaos test: the faults that it injected, and the violations that it saw. */
export class ChaosRun {
  readonly violations: string[] = [];
  readonly random: () => number;
  /** Both are by the kind of fault. */
  private readonly counts = new Map<string, number>();
  private readonly slowestSeconds = new Map<string, number>();
  private readonly startedAt = performance.now();

  constructor(seed: number) {
    this.random = seededRandom(seed);
    // Discard the first number, which is small for a small seed.
    this.random();
  }

  /** Lets the load run briefly, injects faults within moments of each other, and waits until all consumers progress. */
  async injectFaults(faults: readonly Fault[], probeProgress: ProgressProbe): Promise<void> {
    await sleep(300 + 1_000 * this.random());
    await Promise.all(faults.map((fault, place) => sleep(700 * place).then(() => fault.inject())));
    const seconds = await this.waitForProgress(faults.map(({ kind }) => kind).join(', '), probeProgress);
    for (const { kind } of faults) {
      this.counts.set(kind, (this.counts.get(kind) ?? 0) + 1);
      this.recordRecovery(kind, seconds);
    }
  }

  recordRecovery(kind: string, seconds: number): void {
    this.slowestSeconds.set(kind, Math.max(seconds, this.slowestSeconds.get(kind) ?? 0));
  }

  /** Returns the seconds that it waited. */
  async waitForProgress(after: string, probeProgress: ProgressProbe): Promise<number> {
    const startedAt = performance.now();
    let stuck = ['all'];
    let findStuck: Awaited<ReturnType<ProgressProbe>> | undefined;
    while (stuck.length > 0 && performance.now() - startedAt < RECOVERY_TIMEOUT_MS) {
      try {
        findStuck ??= await probeProgress();
        stuck = await findStuck();
      } catch (error) {
        stuck = [errorMessage(error)];
      }
      if (stuck.length > 0) await sleep(300);
    }
    const seconds = (performance.now() - startedAt) / 1000;
    const outcome = stuck.length > 0 ? 'STUCK' : 'moving again';
    console.log(`  [${this.getElapsedTime()}] ${after}: ${outcome} after ${seconds.toFixed(1)} s`);
    if (stuck.length > 0) this.violations.push(`stuck: 30 s after "${after}": ${stuck.join(', ')}`);
    return seconds;
  }

  /** Prints the result. Returns true if there was no violation. */
  report(sent: string, violations: readonly string[]): boolean {
    const all = [...this.violations, ...violations];
    const kinds = [...this.counts].sort(([a], [b]) => a.localeCompare(b));
    const total = kinds.reduce((sum, [, count]) => sum + count, 0);
    console.log('  Count  Slowest recovery  Fault');
    for (const [kind, count] of kinds)
      console.log(
        `  ${String(count).padStart(5)}  ${(this.slowestSeconds.get(kind) ?? 0).toFixed(1).padStart(14)} s  ${kind}`,
      );
    console.log(`  ${sent}\n  ${total} faults injected in ${this.getElapsedTime()}; ${all.length} violations`);
    for (const violation of all.slice(0, 30)) console.log(`  VIOLATION ${violation}`);
    return all.length === 0;
  }

  private getElapsedTime(): string {
    const seconds = Math.round((performance.now() - this.startedAt) / 1000);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  }
}
