import { once } from 'node:events';
import { MEGABYTE, type Topic } from '@crowsnest/contracts';
import { backoffMs, chunkByLimits, sleep, withTimeout, type ChunkLimit } from '@crowsnest/utils';
import type { Consumer, EachBatchPayload, Kafka } from 'kafkajs';
import type { Logger } from 'pino';
import type { BatchHandler, BusRecord, Subscription } from '../bus';
import { RETRY_OPTIONS } from './kafka-client';
import { rootCause } from './kafka-errors';
import { toRecords } from './kafka-records';

export interface KafkaSubscriptionOptions {
  readonly kafka: Kafka;
  readonly groupId: string;
  readonly topic: Topic;
  readonly topicPrefix: string;
  readonly handler: BatchHandler;
  /**
   * If this is set, the consumer starts at the topic's end and commits nothing, so the broker soon deletes the group.
   */
  readonly onCaughtUp?: () => void;
  /** Returns false for an optional topic that does not exist. */
  readonly ensureTopic: () => Promise<boolean>;
  readonly logger: Logger;
}

/** How long the partitions of a killed consumer wait before another takes them over. */
const SESSION_TIMEOUT_MS = 10_000;
const HEARTBEAT_MS = 1_000;
/** This is short, because a disconnect waits for the open fetch, and a rebalance is noticed only between fetches. */
const MAX_FETCH_WAIT_MS = 500;
/** This limits how long a consumer can have a wrong view of the partitions and their leaders. The default is 5 minutes. */
const METADATA_MAX_AGE_MS = 10_000;
const MISSING_TOPIC_CHECK_MS = 10_000;
const CONCURRENT_PARTITIONS = 4;
const DISCONNECT_TIMEOUT_MS = 5_000;
/** One compressed fetch can hold hundreds of thousands of records, so it is handled in slices. */
const SLICE_LIMITS: readonly ChunkLimit<BusRecord>[] = [
  { max: 5_000, sizeOf: () => 1 },
  { max: 4 * MEGABYTE, sizeOf: ({ value }) => value?.length ?? 0 },
];

/**
 * One member of a consumer group. kafkajs restarts after some crashes and stops silently after others,
 * so its own restarts are turned off, and this class creates a new consumer after every crash.
 */
export class KafkaSubscription implements Subscription {
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;
  private readonly activeBatches = new Set<Promise<void>>();
  private hasJoined = false;
  private isTopicMissing = false;

  constructor(private readonly options: KafkaSubscriptionOptions) {
    this.running = this.keepConsuming();
  }

  isReady(): boolean {
    return this.hasJoined || this.isTopicMissing;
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
        metadataMaxAge: METADATA_MAX_AGE_MS,
        allowAutoTopicCreation: false,
        retry: { ...RETRY_OPTIONS, restartOnFailure: () => Promise.resolve(false) },
      });
      try {
        await this.consumeUntilStopped(consumer);
      } catch (error) {
        if (!signal.aborted) logger.warn({ groupId, cause: rootCause(error) }, 'Cannot consume; trying again');
      }
      // A graceful disconnect can hang for minutes on a dead connection.
      await withTimeout(consumer.disconnect(), DISCONNECT_TIMEOUT_MS, 'Kafka').catch(() => undefined);
      await Promise.allSettled(this.activeBatches);
      await sleep(backoffMs(failures, 200, 3_000), signal);
    }
  }

  private async consumeUntilStopped(consumer: Consumer): Promise<void> {
    const { topic, topicPrefix, ensureTopic, onCaughtUp } = this.options;
    const ended = watchForEnd(consumer, this.stopping.signal);
    // `run` resolves even when joining failed.
    let hasPosition = false;
    consumer.on(consumer.events.GROUP_JOIN, () => {
      this.hasJoined = true;
      hasPosition = false;
    });
    // The consumer learns the topic's end offset only with its first fetch.
    consumer.on(consumer.events.FETCH, () => {
      if (!hasPosition) onCaughtUp?.();
      hasPosition = true;
    });
    // kafkajs repeats a failed commit only with the next batch, so on a quiet topic a handled record would count as lag.
    // If this attempt fails too, the consumer is replaced, because it may be committing to a former coordinator.
    let commitHandled: (() => Promise<void>) | undefined;
    consumer.on(consumer.events.HEARTBEAT, () => void commitHandled?.().catch((error: unknown) => ended.abort(error)));
    try {
      this.isTopicMissing = !(await ensureTopic());
      if (this.isTopicMissing) return await sleep(MISSING_TOPIC_CHECK_MS, ended.signal);
      await consumer.connect();
      await consumer.subscribe({ topics: [topicPrefix + topic], fromBeginning: !onCaughtUp });
      await consumer.run({
        eachBatchAutoResolve: false,
        autoCommit: !onCaughtUp,
        // Without it, a fetch that holds only transaction markers is never committed, and the gates would wait for it.
        autoCommitThreshold: 1,
        partitionsConsumedConcurrently: CONCURRENT_PARTITIONS,
        eachBatch: (payload) => {
          if (!onCaughtUp) commitHandled = (): Promise<void> => payload.commitOffsetsIfNecessary();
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

    // kafkajs has no background heartbeat. A failed heartbeat means a rebalance, and its error must reach kafkajs
    // unchanged.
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
      // This also skips the transaction markers at the batch's end.
      payload.resolveOffset(batch.lastOffset());
    } catch (error) {
      if (!ended.aborted) throw error;
    } finally {
      clearInterval(heartbeats);
      ended.removeEventListener('abort', interrupt);
    }
  }
}

/** Returns a controller that is aborted, with the cause, when the consumer crashes, times out or is stopped. */
function watchForEnd(consumer: Consumer, stopping: AbortSignal): AbortController {
  const ended = new AbortController();
  consumer.on(consumer.events.CRASH, ({ payload }) => ended.abort(payload.error));
  // kafkajs would keep retrying the same dead connection.
  consumer.on(consumer.events.REQUEST_TIMEOUT, ({ payload }) =>
    ended.abort(new Error(`${payload.broker} does not answer`)),
  );
  stopping.addEventListener('abort', () => ended.abort(), { signal: ended.signal });
  return ended;
}
