/**
 * Events as messages. Their headers let a consumer skip the events that it does not need without parsing them.
 * A record from an earlier release has none of these headers, and must then be parsed.
 */
import type { CloudEvent } from '@crowsnest/contracts';
import type { BusMessage, BusRecord } from './bus';

const REPEAT_FAILURE_HEADER = 'crowsnest-repeat-failure';
const DISCUSSION_HEADER = 'crowsnest-has-discussion';

/** The fields of ticket events and content events from which the headers are derived. */
interface EventFields extends CloudEvent {
  readonly data?: {
    readonly ticket?: { readonly status: string; readonly discussion: object | null };
    readonly change?: { readonly turn?: string };
    readonly discussion?: object;
  };
}

export type EventHeaders = Readonly<Record<string, string>>;

export function eventMessage(event: CloudEvent): BusMessage {
  return serializedEventMessage(event.subject, JSON.stringify(event), eventHeaders(event));
}

/** Builds the message of an event that an outbox stored as JSON. Passing the headers saves parsing it. */
export function serializedEventMessage(subject: string, json: string, headers?: EventHeaders): BusMessage {
  return { key: subject, value: Buffer.from(json), headers: headers ?? eventHeaders(JSON.parse(json) as CloudEvent) };
}

export function eventHeaders(event: CloudEvent): EventHeaders {
  const { type, source, data } = event as EventFields;
  // `ce_type` is the name that CloudEvents' Kafka binding gives to this header.
  const headers: Record<string, string> = { 'content-type': 'application/cloudevents+json', ce_type: type };
  if (data?.ticket) {
    const isRepeat = type === 'crowsnest.ticket.failed.v1' && data.ticket.status === 'open' && !data.change?.turn;
    headers[REPEAT_FAILURE_HEADER] = String(isRepeat);
    headers[DISCUSSION_HEADER] = String(Boolean(data.ticket.discussion));
  } else if (source === '/crowsnest/content') {
    headers[DISCUSSION_HEADER] = String(Boolean(data?.discussion));
  }
  return headers;
}

/**
 * Whether a ticket event is known to be one more failure of a ticket that was already red. Nearly all ticket events
 * are, and few consumers need them.
 */
export function isRepeatFailure({ headers }: BusRecord): boolean {
  return headers[REPEAT_FAILURE_HEADER] === 'true';
}

/** Leaves out each repeat failure that a later record of the same ticket follows. */
export function collapseRepeatFailures(records: readonly BusRecord[]): BusRecord[] {
  const lastByTicket = new Map(records.map((record) => [record.key, record]));
  return records.filter((record) => !isRepeatFailure(record) || lastByTicket.get(record.key) === record);
}

/**
 * Whether a ticket event's ticket has a discussion, or a content event is about one.
 * Returns undefined if the record does not say.
 */
export function hasDiscussion({ headers }: BusRecord): boolean | undefined {
  const header = headers[DISCUSSION_HEADER];
  return header === undefined ? undefined : header === 'true';
}
