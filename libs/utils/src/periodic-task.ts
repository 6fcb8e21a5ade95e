import { errorMessage } from './errors';
import { sleep } from './waiting';

/** Runs a function after each interval. Runs never overlap, and an error does not stop later runs. */
export class PeriodicTask {
  private readonly stopController = new AbortController();
  private sleepController = new AbortController();
  private readonly loop: Promise<void>;

  constructor(
    private readonly intervalMs: number,
    private readonly work: (signal: AbortSignal) => Promise<unknown>,
    private readonly onError: (message: string) => void,
  ) {
    this.loop = this.runUntilStopped();
  }

  /** Runs the function now, or right after the current run. */
  wake(): void {
    this.sleepController.abort();
  }

  /** Waits for the current run, and schedules no more. */
  async stop(): Promise<void> {
    this.stopController.abort();
    this.wake();
    await this.loop;
  }

  private async runUntilStopped(): Promise<void> {
    const { signal } = this.stopController;
    while (!signal.aborted) {
      await sleep(this.intervalMs, this.sleepController.signal);
      this.sleepController = new AbortController();
      if (!signal.aborted) await this.work(signal).catch((error: unknown) => this.onError(errorMessage(error)));
    }
  }
}
