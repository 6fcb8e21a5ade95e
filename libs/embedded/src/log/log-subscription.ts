import { once, type EventEmitter } from 'node:events';
import type { BatchHandler, Subscription } from '@crowsnest/bus';
import type { Topic } from '@crowsnest/contracts';
import { backoffMs, errorMessage, sleep } from '@crowsnest/utils';
import type { Logger } from 'pino';
import { getMaxBatchRecords, type LogStore } from './log-store';

export interface LogSubscriptionOptions {
  readonly store: LogStore;
  readonly group: string;
  readonly topic: Topic;
  readonly handler: BatchHandler;
  /** Emits a topic's name when it has grown. */
  readonly appended: EventEmitter;
  /** Settles when the group's earlier members have left: a topic's one partition has one reader at a time. */
  readonly previousReaders: Promise<unknown>;
  readonly logger: Logger;
}

const MAX_YIELD_MS = 3_000;
const YIELD_SLICE_MS = 10;
const BUSY_UTILIZATION = 0.6;
/** Below this backlog the consumer is keeping up, and yielding would only add latency. */
const MIN_BACKLOG_TO_YIELD = 16;

export class LogSubscription implements Subscription {
  readonly finished: Promise<void>;
  private readonly stopping = new AbortController();
  private consecutiveFailures = 0;

  constructor(private readonly options: LogSubscriptionOptions) {
    const stopped = once(this.stopping.signal, 'abort');
    this.finished = Promise.race([options.previousReaders, stopped]).then(() => this.keepConsuming());
  }

  isReady(): boolean {
    return !this.stopping.signal.aborted;
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.finished;
  }

  private async keepConsuming(): Promise<void> {
    const { group, topic, logger } = this.options;
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        await this.consume(signal);
      } catch (error) {
        if (!signal.aborted) logger.warn({ group, topic, cause: errorMessage(error) }, 'Cannot consume; trying again');
        await sleep(backoffMs(++this.consecutiveFailures), signal);
      }
    }
  }

  private async consume(signal: AbortSignal): Promise<void> {
    const { store, group, topic, handler, appended } = this.options;
    let position = store.getPosition(topic, group);
    // The position is saved before the first batch, so that trimming takes this group into account.
    await store.savePosition(topic, group, position);
    while (!signal.aborted) {
      while (position >= store.getEndOffset(topic)) await once(appended, topic, { signal });

      const end = store.getEndOffset(topic);
      const records = await store.read(topic, position);
      const last = records.at(-1);
      const startedAt = performance.now();
      if (last) await handler(records, signal);
      this.consecutiveFailures = 0;
      position = last ? Number(last.offset) + 1 : end;
      const batchMs = performance.now() - startedAt;
      await store.savePosition(topic, group, position);
      await this.yieldToRequests(position, batchMs, signal);
    }
  }

  /**
   * Consumers share one thread with requests, and back-to-back small batches would starve the requests. While there is
   * a backlog and the next batch is not full, the consumer therefore pauses in proportion to its last batch.
   */
  private async yieldToRequests(position: number, batchMs: number, signal: AbortSignal): Promise<void> {
    const { store, topic } = this.options;
    const until = performance.now() + Math.min(MAX_YIELD_MS, 2 * batchMs) - YIELD_SLICE_MS;
    const isWorthWaiting = (waiting: number): boolean =>
      waiting >= MIN_BACKLOG_TO_YIELD && waiting < getMaxBatchRecords(topic);
    while (performance.now() < until && isWorthWaiting(store.getEndOffset(topic) - position) && !signal.aborted) {
      const before = performance.eventLoopUtilization();
      await sleep(YIELD_SLICE_MS, signal);
      if (performance.eventLoopUtilization(before).utilization < BUSY_UTILIZATION) return;
    }
  }
}
