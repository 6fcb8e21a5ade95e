import { chunkByLimits, groupBy, GroupCommit, UnavailableError, withTimeout } from '@crowsnest/utils';
import kafkajs, { type Kafka, type Producer, type TopicMessages } from 'kafkajs';
import pRetry from 'p-retry';
import type { BusMessage } from '../bus';
import { rootCause } from './kafka-errors';

interface PublishRequest {
  readonly topic: string;
  readonly messages: readonly BusMessage[];
  readonly deadline: number;
}

/** kafkajs can hang for 20 s on a dead broker, while an HTTP caller needs its 503 well within 10. */
const PUBLISH_TIMEOUT_MS = 5_000;
/** This is below the broker's default limit of 1 MB for one partition's batch. */
const MAX_BYTES_PER_SEND = 900_000;
const RECORD_OVERHEAD_BYTES = 30;
/** These outlast a planned change of leaders, as in a rolling restart. */
const SEND_RETRIES = { retries: 3, minTimeout: 100, randomize: true };

/**
 * Sends one request at a time, to keep each key's order. Messages that arrive meanwhile are sent together in the next.
 */
export class KafkaPublisher {
  private readonly groups = new GroupCommit<PublishRequest>((requests) => this.send(requests));
  private producer: Producer | undefined;

  constructor(private readonly kafka: Kafka) {}

  publish(topic: string, messages: readonly BusMessage[]): Promise<void> {
    const deadline = performance.now() + PUBLISH_TIMEOUT_MS;
    return withTimeout(
      new Promise((resolve, reject) => {
        this.groups.add({ topic, messages, deadline }).then(() => {
          // After the deadline, `send` may have skipped these messages, so the call is left to time out.
          if (performance.now() < deadline) resolve();
        }, reject);
      }),
      PUBLISH_TIMEOUT_MS,
      'Kafka',
    );
  }

  async close(): Promise<void> {
    await this.groups.idle();
    await this.producer?.disconnect();
  }

  private async send(requests: PublishRequest[]): Promise<void> {
    // Requests that timed out in the queue are skipped, because their callers have already received an error.
    const current = requests.filter(({ deadline }) => performance.now() < deadline);
    const addressed = current.flatMap(({ topic, messages }) => messages.map((message) => ({ topic, message })));
    const isAwaited = (): boolean => current.some(({ deadline }) => performance.now() < deadline);
    try {
      for (const chunk of chunkByLimits(addressed, {
        max: MAX_BYTES_PER_SEND,
        sizeOf: ({ message }) => getMessageBytes(message),
      })) {
        const topicMessages = [...groupBy(chunk, ({ topic }) => topic)].map(([topic, entries]) => ({
          topic,
          messages: entries.map(({ message }) => message),
        }));
        await pRetry(() => this.sendOnce(topicMessages), { ...SEND_RETRIES, shouldRetry: isAwaited });
      }
    } catch (error) {
      // Every error counts as an outage here. The messages are plain bytes, so the cause is not in them, and kafkajs
      // also calls an error "non-retriable" when its own retries have run out.
      throw new UnavailableError(`Kafka did not accept the events: ${rootCause(error)}`);
    }
  }

  private async sendOnce(topicMessages: TopicMessages[]): Promise<void> {
    try {
      await (await this.getProducer()).sendBatch({ topicMessages, acks: -1 });
    } catch (error) {
      // A fresh producer starts again from the seed brokers, with no stale leader or dead socket.
      void this.producer?.disconnect().catch(() => undefined);
      this.producer = undefined;
      throw error;
    }
  }

  private async getProducer(): Promise<Producer> {
    if (this.producer) return this.producer;
    this.producer = this.kafka.producer({
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      allowAutoTopicCreation: false,
      // kafkajs reuses sequence numbers after a failed send, so a broker could drop a record and still acknowledge it.
      idempotent: false,
      // When kafkajs retries a send, it skips the brokers that have already answered. If a partition has just moved to
      // one of those, its messages are dropped and the send succeeds. So `send` repeats the whole request instead.
      retry: { retries: 0 },
    });
    await this.producer.connect();
    return this.producer;
  }
}

function getMessageBytes({ key, value, headers = {} }: BusMessage): number {
  const text = (key ?? '') + Object.entries(headers).join();
  return RECORD_OVERHEAD_BYTES + Buffer.byteLength(text) + (value?.length ?? 0);
}
