import { describe, expect, it } from 'vitest';
import {
  collapseRepeatFailures,
  eventMessage,
  hasDiscussion,
  isRepeatFailure,
  serializedEventMessage,
} from './event-message';

const ticketEvent = (type, { ticket, change } = {}) => ({
  type: `crowsnest.ticket.${type}.v1`,
  source: '/crowsnest/tickets',
  subject: 'ticket-1',
  data: { ticket: { status: 'open', discussion: null, ...ticket }, change: { ...change } },
});
const contentEvent = (data) => ({
  type: 'crowsnest.issue.closed.v1',
  source: '/crowsnest/content',
  subject: '7',
  data,
});

describe('isRepeatFailure', () => {
  it.each([
    ['one more failure of a red ticket', ticketEvent('failed'), true],
    ['a failure that turns a workflow red', ticketEvent('failed', { change: { turn: 'red' } }), false],
    ['a late failure of a resolved ticket', ticketEvent('failed', { ticket: { status: 'done' } }), false],
    ['the opening of a ticket', ticketEvent('opened'), false],
    ['a failure whose message looks like a field', ticketEvent('failed', { change: { message: '"turn":' } }), true],
  ])('for %s', (_, event, expected) => expect(isRepeatFailure(eventMessage(event))).toBe(expected));

  it('is false for a record without headers, which must be parsed', () => {
    expect(isRepeatFailure({ ...eventMessage(ticketEvent('failed')), headers: {} })).toBe(false);
  });
});

it("collapseRepeatFailures keeps a repeat failure only if it is its ticket's last record", () => {
  const records = ['a opened', 'a failed', 'b failed', 'a failed', 'b resolved'].map((text) => {
    const [subject, type] = text.split(' ');
    return eventMessage({ ...ticketEvent(type), subject });
  });
  expect(collapseRepeatFailures(records).map((record) => records.indexOf(record))).toEqual([0, 3, 4]);
});

describe('hasDiscussion', () => {
  it.each([
    ['a ticket with a discussion', ticketEvent('failed', { ticket: { discussion: { number: 1 } } }), true],
    ['a ticket without one', ticketEvent('failed'), false],
    ["a ticket's discussion issue", contentEvent({ discussion: { ticketId: 'ticket-1' } }), true],
    ['an ordinary issue', contentEvent({ discussion: null }), false],
  ])('for %s', (_, event, expected) => expect(hasDiscussion(eventMessage(event))).toBe(expected));

  it('is unknown for a record without headers', () => {
    expect(hasDiscussion({ ...eventMessage(ticketEvent('failed')), headers: {} })).toBeUndefined();
  });
});

it('an event that is read back from an outbox becomes the same message', () => {
  const event = ticketEvent('failed');
  expect(serializedEventMessage(event.subject, JSON.stringify(event))).toEqual(eventMessage(event));
});
