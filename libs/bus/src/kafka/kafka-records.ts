import type { Topic } from '@crowsnest/contracts';
import type { Batch, IHeaders } from 'kafkajs';
import type { BusRecord } from '../bus';

export function toRecords(topic: Topic, { partition, messages }: Batch): BusRecord[] {
  return messages.map(({ offset, timestamp, key, value, headers }) => ({
    topic,
    partition,
    offset,
    timestamp: Number(timestamp),
    key: key?.toString() ?? null,
    value,
    headers: textHeaders(headers),
  }));
}

/** A Kafka header can be null or repeated. The last value of a repeated header is used. */
function textHeaders(headers: IHeaders = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      (Array.isArray(value) ? value.at(-1) : value)?.toString() ?? '',
    ]),
  );
}
