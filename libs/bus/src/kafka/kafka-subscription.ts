import { once } from 'node:events';
import { MEGABYTE, type Topic } from '@crowsnest/contracts';
import { backoffMs, chunkByLimits, sleep, withTimeout, type ChunkLimit } from '@crowsnest/utils';
import type { Consumer, EachBatchPayload, Kafka } from 'kafkajs';
import type { Logger } from 'pino';
import type { BatchHandler, BusRecord, Subscription } from '../bus';
import { RETRY_OPTIONS, rootCause } from './kafka-client';
import { toRecords } from './kafka-records';

export interface KafkaSubscriptionOptions {
  readonly kafka: Kafka;
  readonly groupId: string;
  readonly topic: Topic;
  readonly topicPrefix: string;
  readonly handler: BatchHandler;
  /** With this it starts at the topic's end and commits nothing, so the broker soon forgets the group. */
  readonly onCaughtUp?: () => void;
  readonly ensureTopics: () => Promise<unknown>;
  readonly logger: Logger;
}

/** How long a killed member's partitions stay stuck. */
const SESSION_TIMEOUT_MS = 10_000;
const HEARTBEAT_MS = 1_000;
/** A disconnect waits for the open fetch, and a rebalance is noticed only between fetches. */
const MAX_FETCH_WAIT_MS = 500;
const CONCURRENT_PARTITIONS = 4;
const DISCONNECT_TIMEOUT_MS = 5_000;
/** One fetch of compressed records can hold hundreds of thousands. */
const SLICE_LIMITS: readonly ChunkLimit<BusRecord>[] = [
  { max: 5_000, sizeOf: () => 1 },
  { max: 4 * MEGABYTE, sizeOf: ({ value }) => value?.length ?? 0 },
];

/**
 * One member of a consumer group. kafkajs restarts after some crashes and stops in silence after others,
 * so its restarts are off, and every crash leads to a fresh consumer here.
 */
export class KafkaSubscription implements Subscription {
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;
  private readonly activeBatches = new Set<Promise<void>>();
  private hasJoined = false;

  constructor(private readonly options: KafkaSubscriptionOptions) {
    this.running = this.keepConsuming();
  }

  isReady(): boolean {
    return this.hasJoined;
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async keepConsuming(): Promise<void> {
    const { kafka, groupId, logger } = this.options;
    const { signal } = this.stopping;
    for (let failures = 1; !signal.aborted; failures = this.hasJoined ? 1 : failures + 1) {
      this.hasJoined = false;
      const consumer = kafka.consumer({
        groupId,
        sessionTimeout: SESSION_TIMEOUT_MS,
        rebalanceTimeout: 2 * SESSION_TIMEOUT_MS,
        heartbeatInterval: HEARTBEAT_MS,
        maxWaitTimeInMs: MAX_FETCH_WAIT_MS,
        allowAutoTopicCreation: false,
        retry: { ...RETRY_OPTIONS, restartOnFailure: () => Promise.resolve(false) },
      });
      try {
        await this.consumeUntilStopped(consumer);
      } catch (error) {
        if (!signal.aborted) logger.warn({ groupId, cause: rootCause(error) }, 'Cannot consume; trying again');
      }
      // A polite leave can hang for minutes on a dead connection.
      await withTimeout(consumer.disconnect(), DISCONNECT_TIMEOUT_MS, 'Kafka').catch(() => undefined);
      await Promise.allSettled(this.activeBatches);
      await sleep(backoffMs(failures, 200, 3_000), signal);
    }
  }

  private async consumeUntilStopped(consumer: Consumer): Promise<void> {
    const { topic, topicPrefix, ensureTopics: topicsExist, onCaughtUp } = this.options;
    const ended = watchForEnd(consumer, this.stopping.signal);
    // `run` resolves even when joining failed.
    let hasPosition = false;
    consumer.on(consumer.events.GROUP_JOIN, () => {
      this.hasJoined = true;
      hasPosition = false;
    });
    // Where the end is, is known only once the first fetch has been made.
    consumer.on(consumer.events.FETCH, () => {
      if (!hasPosition) onCaughtUp?.();
      hasPosition = true;
    });
    try {
      await topicsExist();
      await consumer.connect();
      await consumer.subscribe({ topics: [topicPrefix + topic], fromBeginning: !onCaughtUp });
      await consumer.run({
        eachBatchAutoResolve: false,
        autoCommit: !onCaughtUp,
        partitionsConsumedConcurrently: CONCURRENT_PARTITIONS,
        eachBatch: (payload) => {
          const handling = this.handleBatch(payload, ended.signal);
          this.activeBatches.add(handling);
          return handling.finally(() => this.activeBatches.delete(handling));
        },
      });
      if (!ended.signal.aborted) await once(ended.signal, 'abort');
      ended.signal.throwIfAborted();
    } finally {
      ended.abort();
    }
  }

  private async handleBatch(payload: EachBatchPayload, ended: AbortSignal): Promise<void> {
    const { batch } = payload;
    if (!payload.isRunning() || payload.isStale() || ended.aborted) return;
    const records = toRecords(this.options.topic, batch);

    // kafkajs has no background heartbeat. One that fails means a rebalance, which must pass up unchanged.
    const interrupted = new AbortController();
    const interrupt = (reason: unknown): void => interrupted.abort(reason);
    const heartbeats = setInterval(() => void payload.heartbeat().catch(interrupt), HEARTBEAT_MS);
    ended.addEventListener('abort', interrupt);
    try {
      for (const [index, slice] of chunkByLimits(records, ...SLICE_LIMITS).entries()) {
        if (index > 0 && !this.options.onCaughtUp) await payload.commitOffsetsIfNecessary(payload.uncommittedOffsets());
        interrupted.signal.throwIfAborted();
        await this.options.handler(slice, interrupted.signal);
        payload.resolveOffset((slice.at(-1) ?? slice[0]).offset);
      }
      // This also passes the transaction markers at the batch's end.
      payload.resolveOffset(batch.lastOffset());
    } catch (error) {
      if (!ended.aborted) throw error;
    } finally {
      clearInterval(heartbeats);
      ended.removeEventListener('abort', interrupt);
    }
  }
}

/** Is aborted, with the cause, once this consumer is of no more use. */
function watchForEnd(consumer: Consumer, stopping: AbortSignal): AbortController {
  const ended = new AbortController();
  consumer.on(consumer.events.CRASH, ({ payload }) => ended.abort(payload.error));
  // kafkajs would go on trying the same dead connection.
  consumer.on(consumer.events.REQUEST_TIMEOUT, ({ payload }) => ended.abort(new Error(`${payload.broker} is silent`)));
  stopping.addEventListener('abort', () => ended.abort(), { signal: ended.signal });
  return ended;
}
