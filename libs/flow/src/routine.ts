import { messageOf } from './errors';
import { pause } from './waiting';

/** Housekeeping that runs after each interval, never overlaps itself, and outlives its own failures. */
export class Routine {
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;

  constructor(everyMs: number, work: (signal: AbortSignal) => Promise<unknown>, report: (cause: string) => void) {
    this.running = (async (): Promise<void> => {
      const { signal } = this.stopping;
      for (await pause(everyMs, signal); !signal.aborted; await pause(everyMs, signal)) {
        await work(signal).catch((error: unknown) => report(messageOf(error)));
      }
    })();
  }

  /** Waits for a run that is under way. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }
}
