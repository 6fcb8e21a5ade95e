/** The headers of a record that a replay or a restore publishes again. They name its consumers and its origin. */
import { createHash } from 'node:crypto';
import type { ServiceName } from '@crowsnest/contracts';
import type { BusRecord } from './bus';

type Headers = BusRecord['headers'];

export interface RecordOrigin {
  /** Identifies the record. It is the same for every delivery of the record, and differs between records. */
  readonly fingerprint: string;
  readonly timestamp: number;
}

const REPLAY_FOR_HEADER = 'crowsnest-replay-for';
const ORIGIN_HEADER = 'crowsnest-origin';

export function isAddressedTo(consumer: ServiceName, { headers }: BusRecord): boolean {
  return headers[REPLAY_FOR_HEADER]?.split(',').includes(consumer) ?? true;
}

export function getOrigin({ topic, partition, offset, timestamp, value, headers }: BusRecord): RecordOrigin {
  const [, fingerprint, time] = /^([\da-f]{32})@(-?\d+)$/.exec(headers[ORIGIN_HEADER] ?? '') ?? [];
  if (fingerprint) return { fingerprint, timestamp: Number(time) };
  const hash = createHash('sha256').update(`${topic}:${partition}:${offset}:${timestamp}:`);
  return {
    fingerprint: hash
      .update(value ?? '')
      .digest('hex')
      .slice(0, 32),
    timestamp,
  };
}

/** A restored record keeps its fingerprint, because a consumer may have handled it without committing its offset. */
export function restoreHeaders(record: BusRecord, consumers: readonly ServiceName[]): Headers {
  const { fingerprint, timestamp } = getOrigin(record);
  return { ...record.headers, [REPLAY_FOR_HEADER]: consumers.join(), [ORIGIN_HEADER]: `${fingerprint}@${timestamp}` };
}

/** A replayed record gets a new fingerprint, so that it becomes a new dead letter if it fails again. */
export function replayHeaders(headers: Headers, consumer: string): Headers {
  return {
    ...Object.fromEntries(Object.entries(headers).filter(([name]) => name !== ORIGIN_HEADER)),
    [REPLAY_FOR_HEADER]: consumer,
  };
}
