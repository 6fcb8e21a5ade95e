import type { Topic } from '@crowsnest/contracts';
import { backOffMs, pause } from '@crowsnest/flow';
import type { Consumer, EachBatchPayload, IHeaders, Kafka } from 'kafkajs';
import type { Logger } from 'pino';
import type { BatchHandler, BusRecord, Subscription } from '../bus';
import { QUICK_RETRY, rootCause } from './kafka-client';

export interface KafkaSubscriptionOptions {
  readonly kafka: Kafka;
  readonly groupId: string;
  readonly topic: Topic;
  readonly topicPrefix: string;
  readonly handler: BatchHandler;
  readonly topicsExist: () => Promise<void>;
  readonly logger: Logger;
}

/** How long a killed member's partitions stay stuck. */
const SESSION_TIMEOUT_MS = 10_000;
const HEARTBEAT_MS = 1_000;
/** A disconnect waits for the open fetch, and a rebalance is noticed only between fetches. */
const LONGEST_FETCH_MS = 500;
const CONCURRENT_PARTITIONS = 4;

/**
 * One member of a consumer group. kafkajs restarts after some crashes and stops in silence after others,
 * so its restarts are off, and every crash leads to a fresh consumer here.
 */
export class KafkaSubscription implements Subscription {
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;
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
        maxWaitTimeInMs: LONGEST_FETCH_MS,
        allowAutoTopicCreation: false,
        retry: { ...QUICK_RETRY, restartOnFailure: () => Promise.resolve(false) },
      });
      try {
        await this.consumeUntilStopped(consumer);
      } catch (error) {
        if (!signal.aborted) logger.warn({ groupId, cause: rootCause(error) }, 'Cannot consume; trying again');
      }
      await consumer.disconnect().catch(() => undefined);
      await pause(backOffMs(failures, 200, 3_000), signal);
    }
  }

  private async consumeUntilStopped(consumer: Consumer): Promise<void> {
    const { topic, topicPrefix, topicsExist } = this.options;
    const { promise: ended, release } = stoppedOrCrashed(consumer, this.stopping.signal);
    // `run` resolves even when joining failed.
    consumer.on(consumer.events.GROUP_JOIN, () => (this.hasJoined = true));
    try {
      await topicsExist();
      await consumer.connect();
      await consumer.subscribe({ topics: [topicPrefix + topic], fromBeginning: true });
      await consumer.run({
        eachBatchAutoResolve: false,
        partitionsConsumedConcurrently: CONCURRENT_PARTITIONS,
        eachBatch: (payload) => this.handleBatch(payload),
      });
      const crash = await ended;
      if (crash) throw crash;
    } finally {
      release();
    }
  }

  private async handleBatch(payload: EachBatchPayload): Promise<void> {
    const { batch } = payload;
    if (!payload.isRunning() || payload.isStale() || this.stopping.signal.aborted) return;
    const records = batch.messages.map((message): BusRecord => ({
      topic: this.options.topic,
      partition: batch.partition,
      offset: message.offset,
      timestamp: Number(message.timestamp),
      key: message.key?.toString() ?? null,
      value: message.value,
      headers: textHeaders(message.headers),
    }));

    // kafkajs has no background heartbeat. One that fails means a rebalance, which must pass up unchanged.
    const interrupted = new AbortController();
    const interrupt = (reason: unknown): void => interrupted.abort(reason);
    const heartbeats = setInterval(() => void payload.heartbeat().catch(interrupt), HEARTBEAT_MS);
    this.stopping.signal.addEventListener('abort', interrupt);
    try {
      await this.options.handler(records, interrupted.signal);
      // This also passes the transaction markers at the batch's end.
      payload.resolveOffset(batch.lastOffset());
    } catch (error) {
      if (!this.stopping.signal.aborted) throw error;
    } finally {
      clearInterval(heartbeats);
      this.stopping.signal.removeEventListener('abort', interrupt);
    }
  }
}

function stoppedOrCrashed(
  consumer: Consumer,
  signal: AbortSignal,
): { promise: Promise<Error | undefined>; release: () => void } {
  const released = new AbortController();
  const promise = new Promise<Error | undefined>((resolve) => {
    consumer.on(consumer.events.CRASH, ({ payload }) => resolve(payload.error));
    signal.addEventListener('abort', () => resolve(undefined), { signal: released.signal });
  });
  return { promise, release: () => released.abort() };
}

/** A header can be null, or repeated; the last value stands. */
function textHeaders(headers: IHeaders = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      (Array.isArray(value) ? value.at(-1) : value)?.toString() ?? '',
    ]),
  );
}
