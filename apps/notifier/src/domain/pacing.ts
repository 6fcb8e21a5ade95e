/** How often people are written to. A lone message leaves at once, and a flood becomes summaries. */
import type { Delivery } from './delivery';

/** A batch is gathered until nothing has come for this long, but no longer than the second. */
const LULL_MS = 1_500;
const MAX_GATHERING_MS = 8_000;
/** Slack allows about one a second. */
const SPACING_MS = 1_100;
/** So many messages may go in quick succession. After that a trickle too is summed up, once in each refill. */
const BURST = 10;
const REFILL_MS = 30_000;
const MAX_SENT_SINGLY = 3;

export class Pacing {
  private allowance = BURST;
  private sentAt = -Infinity;

  /** In epoch milliseconds. */
  readyAt(due: readonly Delivery[]): number {
    const times = due.map(({ queuedAt }) => Date.parse(queuedAt));
    const gathered = Math.min(Math.max(...times) + LULL_MS, Math.min(...times) + MAX_GATHERING_MS);
    return Math.max(gathered, this.sentAt + Math.max(SPACING_MS, (1 - this.allowance) * REFILL_MS));
  }

  sumsUp(count: number, now: number): boolean {
    return count > Math.min(MAX_SENT_SINGLY, this.allowanceAt(now));
  }

  noteSent(now: number, hasArrived: boolean): void {
    this.allowance = this.allowanceAt(now) - (hasArrived ? 1 : 0);
    this.sentAt = now;
  }

  private allowanceAt(now: number): number {
    return Math.min(BURST, this.allowance + (now - this.sentAt) / REFILL_MS);
  }
}
