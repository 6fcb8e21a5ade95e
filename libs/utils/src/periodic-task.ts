import { errorMessage } from './errors';
import { sleep } from './waiting';

/** Housekeeping that runs after each interval, never overlaps itself, and outlives its own failures. */
export class PeriodicTask {
  private readonly stopping = new AbortController();
  private resting = new AbortController();
  private readonly running: Promise<void>;

  constructor(everyMs: number, work: (signal: AbortSignal) => Promise<unknown>, report: (cause: string) => void) {
    this.running = (async (): Promise<void> => {
      const { signal } = this.stopping;
      while (!signal.aborted) {
        await sleep(everyMs, this.resting.signal);
        this.resting = new AbortController();
        if (!signal.aborted) await work(signal).catch((error: unknown) => report(errorMessage(error)));
      }
    })();
  }

  /** Runs it now, or right after the run that is under way. */
  wake(): void {
    this.resting.abort();
  }

  /** Waits for a run that is under way. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.wake();
    await this.running;
  }
}
