interface Waiter {
  readonly bytes: number;
  readonly grant: () => void;
}

/** Shares a number of bytes among requests. Those that wait get theirs smallest first. */
export class ByteBudget {
  usedBytes = 0;
  private readonly waiters: Waiter[] = [];

  constructor(private readonly maxBytes: number) {}

  get hasWaiters(): boolean {
    return this.waiters.length > 0;
  }

  /**
   * Holds the bytes until `signal` is aborted. If that happens during the wait, it rejects with the signal's reason.
   * A request for more than the whole budget gets all of it.
   */
  reserve(wanted: number, signal: AbortSignal): Promise<void> {
    const bytes = Math.min(wanted, this.maxBytes);
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const waiter = { bytes, grant: resolve };
      this.waiters.splice(this.waiters.findLastIndex((other) => other.bytes <= bytes) + 1, 0, waiter);
      signal.addEventListener('abort', () => {
        const index = this.waiters.indexOf(waiter);
        if (index < 0) this.usedBytes -= bytes;
        else this.waiters.splice(index, 1);
        reject(signal.reason as Error);
        this.grantWhatFits();
      });
      this.grantWhatFits();
    });
  }

  private grantWhatFits(): void {
    for (let [next] = this.waiters; next && this.usedBytes + next.bytes <= this.maxBytes; [next] = this.waiters) {
      this.waiters.shift();
      this.usedBytes += next.bytes;
      next.grant();
    }
  }
}
