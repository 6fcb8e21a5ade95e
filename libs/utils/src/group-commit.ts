import { setImmediate as nextTurn } from 'node:timers/promises';

interface PendingItem<T> {
  readonly item: T;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Turns many concurrent writes into few: one flush runs at a time, and writes all items that were added during the
 * previous flush.
 */
export class GroupCommit<T> {
  private pending: PendingItem<T>[] = [];
  private draining: Promise<void> | undefined;

  constructor(private readonly flush: (items: T[]) => Promise<void>) {}

  /** Resolves or rejects with the flush that writes the item. */
  add(item: T): Promise<void> {
    return new Promise((resolve, reject) => {
      this.pending.push({ item, resolve, reject });
      this.draining ??= this.drain();
    });
  }

  async idle(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    // Lets the other requests of this turn of the event loop join the first group.
    await nextTurn();
    while (this.pending.length > 0) {
      const group = this.pending;
      this.pending = [];
      try {
        await this.flush(group.map(({ item }) => item));
        for (const { resolve } of group) resolve();
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.draining = undefined;
  }
}
