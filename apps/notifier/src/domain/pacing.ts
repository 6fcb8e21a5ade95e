/**
 * Limits how often a chat or e-mail channel is sent a message. A single message goes soon, and a flood becomes
 * summaries.
 */
import type { QueuedDelivery } from '@crowsnest/entities';

/** Messages are batched until none has been queued for this long, but for no longer than `MAX_BATCHING_MS`. */
const QUIET_PERIOD_MS = 1_500;
const MAX_BATCHING_MS = 8_000;
/** Slack allows about one message a second. */
const SPACING_MS = 1_100;
/** A token bucket: this many messages may go in quick succession, and after that one summary for each refill. */
const BURST = 10;
const REFILL_MS = 30_000;
const MAX_SENT_SINGLY = 3;

export class Pacing {
  private allowance = BURST;
  private sentAt = -Infinity;

  /** Returns when the next message may be sent, in epoch milliseconds. */
  readyAt(due: readonly QueuedDelivery[]): number {
    const times = due.map(({ queuedAt }) => Date.parse(queuedAt));
    const batchedAt = Math.min(Math.max(...times) + QUIET_PERIOD_MS, Math.min(...times) + MAX_BATCHING_MS);
    return Math.max(batchedAt, this.sentAt + Math.max(SPACING_MS, (1 - this.allowance) * REFILL_MS));
  }

  shouldSummarize(count: number, now: number): boolean {
    return count > Math.min(MAX_SENT_SINGLY, this.allowanceAt(now));
  }

  recordSend(now: number, isDelivered: boolean): void {
    this.allowance = this.allowanceAt(now) - (isDelivered ? 1 : 0);
    this.sentAt = now;
  }

  private allowanceAt(now: number): number {
    return Math.min(BURST, this.allowance + (now - this.sentAt) / REFILL_MS);
  }
}
