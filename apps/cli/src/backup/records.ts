/**
 * The bus's part of a backup: every record that a consumer has not yet committed, with the names of those consumers.
 */
import { PassThrough } from 'node:stream';
import { promisify } from 'node:util';
import { isAddressedTo, restoreHeaders, type Backlog, type Bus, type BusRecord } from '@crowsnest/bus';
import { getConsumers, OPTIONAL_SERVICES, TOPICS, type ServiceName, type Topic } from '@crowsnest/contracts';
import { chunkByLimits } from '@crowsnest/utils';
import type { ArchivePart } from './archive';

type RecordsPart = ArchivePart & { kind: 'records' };

/** A part is restored with one publish, which has a time limit. */
const MAX_BYTES_PER_PART = 500_000;

/** Nothing waits for an optional service that has never run, and so is not among `services`. */
export function dumpRecords(backlog: Backlog, services: readonly string[]): AsyncIterable<RecordsPart> {
  const parts = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const write = promisify((part: RecordsPart, done: (error?: Error | null) => void) => parts.write(part, done));
  const dumpAll = async (): Promise<void> => {
    for (const topic of Object.values(TOPICS)) {
      const consumers = getConsumers(topic).filter((name) => !OPTIONAL_SERVICES.has(name) || services.includes(name));
      await dumpTopic(backlog, topic, consumers, write);
    }
  };
  dumpAll().then(
    () => parts.end(),
    (error: Error) => parts.destroy(error),
  );
  return parts;
}

async function dumpTopic(
  backlog: Backlog,
  topic: Topic,
  topicConsumers: readonly ServiceName[],
  onPart: (part: RecordsPart) => Promise<unknown>,
): Promise<void> {
  const waiting = await Promise.all(
    topicConsumers.map(async (consumer) => ({ consumer, spans: await backlog.getBacklog(consumer, topic) })),
  );
  // Sorted so that the earliest position of each partition comes last, and so wins in the map below.
  const all = waiting.flatMap(({ spans }) => spans).sort((a, b) => b.position - a.position);
  const toArchiveRecord = (record: BusRecord): RecordsPart['records'] => {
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
    for (const records of chunkByLimits(read.flatMap(toArchiveRecord), {
      max: MAX_BYTES_PER_PART,
      sizeOf: ({ base64 }) => base64?.length ?? 0,
    }))
      await onPart({ kind: 'records', topic, records });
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
