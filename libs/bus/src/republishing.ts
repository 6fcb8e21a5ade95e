/** A record that is published again, by a replay or a restore, says in its headers whom it is for and what it was. */
import { createHash } from 'node:crypto';
import type { ServiceName } from '@crowsnest/contracts';
import type { BusRecord } from './bus';

type Headers = BusRecord['headers'];

export interface RecordOrigin {
  /** The same each time the bus delivers this record, and different for any other. */
  readonly fingerprint: string;
  readonly timestamp: number;
}

const REPLAY_FOR_HEADER = 'crowsnest-replay-for';
const ORIGIN_HEADER = 'crowsnest-origin';

export function isAddressedTo(consumer: ServiceName, { headers }: BusRecord): boolean {
  return headers[REPLAY_FOR_HEADER]?.split(',').includes(consumer) ?? true;
}

export function originOf({ topic, partition, offset, timestamp, value, headers }: BusRecord): RecordOrigin {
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

/** It stays the same record, since a consumer may have handled it and not yet said so. */
export function restoreHeaders(record: BusRecord, consumers: readonly ServiceName[]): Headers {
  const { fingerprint, timestamp } = originOf(record);
  return { ...record.headers, [REPLAY_FOR_HEADER]: consumers.join(), [ORIGIN_HEADER]: `${fingerprint}@${timestamp}` };
}

/** It is a new record, so that if it fails again it is a new dead letter. */
export function replayHeaders(headers: Headers, consumer: string): Headers {
  return {
    ...Object.fromEntries(Object.entries(headers).filter(([name]) => name !== ORIGIN_HEADER)),
    [REPLAY_FOR_HEADER]: consumer,
  };
}
