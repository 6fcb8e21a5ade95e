/** The bus's part of a backup: each record that a consumer has yet to commit, marked with who that is. */
import { PassThrough } from 'node:stream';
import { promisify } from 'node:util';
import { isAddressedTo, restoreHeaders, type Backlog, type Bus, type BusRecord } from '@crowsnest/bus';
import { getConsumers, TOPICS, type Topic } from '@crowsnest/contracts';
import { chunkByLimits } from '@crowsnest/utils';
import type { ArchivePart } from './archive';

type RecordsPart = ArchivePart & { kind: 'records' };

/** A publish has a deadline. */
const MAX_BYTES_PER_PART = 500_000;

export function dumpRecords(backlog: Backlog): AsyncIterable<RecordsPart> {
  const parts = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const write = promisify((part: RecordsPart, done: (error?: Error | null) => void) => parts.write(part, done));
  const dumpAll = async (): Promise<void> => {
    for (const topic of Object.values(TOPICS)) await dumpTopic(backlog, topic, write);
  };
  dumpAll().then(
    () => parts.end(),
    (error: Error) => parts.destroy(error),
  );
  return parts;
}

async function dumpTopic(backlog: Backlog, topic: Topic, take: (part: RecordsPart) => Promise<unknown>): Promise<void> {
  const waiting = await Promise.all(
    getConsumers(topic).map(async (consumer) => ({ consumer, spans: await backlog.getBacklog(consumer, topic) })),
  );
  // Each partition's last entry, the earliest, stands.
  const all = waiting.flatMap(({ spans }) => spans).sort((a, b) => b.position - a.position);
  const copyOf = (record: BusRecord): RecordsPart['records'] => {
    const consumers = waiting
      .filter(({ spans }) =>
        spans.some(({ partition, position }) => partition === record.partition && position <= Number(record.offset)),
      )
      .map(({ consumer }) => consumer)
      .filter((consumer) => isAddressedTo(consumer, record));
    if (consumers.length === 0) return [];
    return [
      { key: record.key, base64: record.value?.toString('base64') ?? null, headers: restoreHeaders(record, consumers) },
    ];
  };
  await backlog.readRanges(topic, [...new Map(all.map((span) => [span.partition, span])).values()], async (read) => {
    for (const records of chunkByLimits(read.flatMap(copyOf), {
      max: MAX_BYTES_PER_PART,
      sizeOf: ({ base64 }) => base64?.length ?? 0,
    }))
      await take({ kind: 'records', topic, records });
  });
}

export function loadRecords(bus: Bus, { topic, records }: RecordsPart): Promise<void> {
  return bus.publish(
    topic,
    records.map(({ key, base64, headers }) => ({
      key,
      headers,
      value: base64 === null ? null : Buffer.from(base64, 'base64'),
    })),
  );
}
