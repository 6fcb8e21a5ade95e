import { randomUUID } from 'node:crypto';
import type { Topic } from '@crowsnest/contracts';
import type { Admin, Kafka } from 'kafkajs';
import type { BusRecord, OffsetRange } from '../bus';
import { toRecords } from './kafka-records';

export async function fetchBacklog(admin: Admin, groupId: string, topic: string): Promise<OffsetRange[]> {
  const [committed] = await admin.fetchOffsets({ groupId, topics: [topic] });
  return (await admin.fetchTopicOffsets(topic)).map(({ partition, low, high }) => {
    const position = Number(committed?.partitions.find((known) => known.partition === partition)?.offset ?? -1);
    return { partition, position: Math.min(Number(high), Math.max(Number(low), position)), end: Number(high) };
  });
}

/** Reads the ranges in a temporary consumer group, which commits no offsets. */
export async function readKafkaRanges(
  kafka: Kafka,
  { topic, topicPrefix }: { topic: Topic; topicPrefix: string },
  ranges: readonly OffsetRange[],
  onRecords: (records: BusRecord[]) => Promise<void>,
): Promise<void> {
  const unread = new Map(ranges.filter(({ position, end }) => position < end).map((range) => [range.partition, range]));
  if (unread.size === 0) return;
  const name = topicPrefix + topic;
  const retry = { restartOnFailure: (): Promise<boolean> => Promise.resolve(false) };
  const consumer = kafka.consumer({ groupId: `${topicPrefix}backup-${randomUUID()}`, maxWaitTimeInMs: 100, retry });
  let fail: (error: unknown) => void;
  const finished = new Promise<void>((resolve, reject) => {
    fail = reject;
    consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
    consumer.on(consumer.events.GROUP_JOIN, () => {
      for (const { partition, position } of unread.values())
        consumer.seek({ topic: name, partition, offset: String(position) });
    });
    // This event is also emitted for a batch that holds only transaction markers.
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload: { partition, lastOffset } }) => {
      const range = unread.get(partition);
      if (range) unread.set(partition, { ...range, position: Math.max(range.position, Number(lastOffset) + 1) });
      if (range && Number(lastOffset) + 1 >= range.end) unread.delete(partition);
      if (unread.size === 0) resolve();
    });
  });
  try {
    await consumer.connect();
    await consumer.subscribe({ topics: [name] });
    const running = consumer.run({
      autoCommit: false,
      eachBatch: ({ batch }) => {
        const { position = 0, end = 0 } = unread.get(batch.partition) ?? {};
        return onRecords(
          toRecords(topic, batch).filter(({ offset }) => position <= Number(offset) && Number(offset) < end),
        ).catch(fail);
      },
    });
    await Promise.all([running, finished]);
  } finally {
    await consumer.disconnect();
  }
}
