import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import {
  cloudEvent,
  RECORD_REJECTED,
  truncate,
  type DeadLetter,
  type DeadLetterEvent,
  type ServiceName,
} from '@crowsnest/contracts';
import type { BusMessage, BusRecord } from './bus';
import { getOrigin, replayHeaders } from './republishing';

/** A record that its consumer can never handle. */
export interface Rejection {
  readonly record: BusRecord;
  readonly reason: string;
}

// These limits keep the event under 300 KB, even if every character must be escaped.
const MAX_VALUE_BYTES = 96_000;
const MAX_HEADERS = 20;
const MAX_TEXT_CHARACTERS = 300;

export function deadLetterEvent(consumer: ServiceName, { record, reason }: Rejection, now: Date): DeadLetterEvent {
  const id = createHash('sha256')
    .update(`${consumer}:${getOrigin(record).fingerprint}`)
    .digest('hex')
    .slice(0, 32);
  const limitText = (text: string): string => truncate(text, MAX_TEXT_CHARACTERS);
  const data: DeadLetter = {
    id,
    reason: truncate(reason, 2_000),
    consumer,
    topic: record.topic,
    partition: record.partition,
    offset: record.offset,
    rejectedAt: now.toISOString(),
    key: record.key === null ? null : limitText(record.key),
    headers: Object.fromEntries(
      Object.entries(record.headers)
        .slice(0, MAX_HEADERS)
        .map(([name, value]) => [limitText(name), limitText(value)]),
    ),
    ...encodeValue(record.value),
  };
  return cloudEvent(consumer, id, { type: RECORD_REJECTED, time: data.rejectedAt, subject: id, data });
}

function encodeValue(value: Buffer | null): Pick<DeadLetter, 'value' | 'valueEncoding' | 'truncated'> {
  if (value === null) return { value, valueEncoding: 'utf8', truncated: false };
  const isText = isUtf8(value) && !value.some((byte) => byte < 0x20 && byte !== 0x09 && byte !== 0x0a && byte !== 0x0d);
  const valueEncoding = isText ? 'utf8' : 'base64';
  return {
    value: value.toString(valueEncoding, 0, MAX_VALUE_BYTES),
    valueEncoding,
    truncated: value.length > MAX_VALUE_BYTES,
  };
}

export function replayMessage(deadLetter: DeadLetter): BusMessage {
  return {
    key: deadLetter.key,
    value: deadLetter.value === null ? null : Buffer.from(deadLetter.value, deadLetter.valueEncoding),
    headers: replayHeaders(deadLetter.headers, deadLetter.consumer),
  };
}
