import { describe, expect, it } from 'vitest';
import { TicketEventBuilder } from '../testing/ticket-events';
import { decideTicketMail, isAddressedTo, toRecipient } from './personal-rules';

const AT = '2026-12-01T10:00:00.000Z';
const MONA = {
  id: '1',
  login: 'mona',
  role: 'member',
  email: 'Mona@acme.example',
  mailOn: ['firstRedCommit'],
  github: { id: 7 },
};

function decideBreak({ ticket, change, red, email = 'mona@acme.example' } = {}) {
  const event = new TicketEventBuilder().next({ repo: 'acme/api', status: 'failure', commit: 'c2' }, AT);
  Object.assign(event.data.ticket.redWorkflows[0], { lastGreenCommit: 'c1', firstRedCommit: 'c2' }, red);
  Object.assign(event.data.ticket, ticket);
  Object.assign(event.data.change, change);
  return decideTicketMail({ ...event, data: { ...event.data, commitAuthorEmail: email } });
}

describe('mail about a first red commit', () => {
  it.each([
    ['mona@acme.example', true],
    ['7+mona@users.noreply.github.com', true],
    ['8+mona@users.noreply.github.com', false],
    ['mona@elsewhere.example', false],
  ])('by %s is for Mona: %s', (email, expected) => {
    expect(isAddressedTo(decideBreak({ email })[0], toRecipient(MONA))).toBe(expected);
  });

  it.each([
    ['a first poll', { change: { isQuiet: true } }],
    ['a snoozed ticket', { ticket: { snoozedUntil: '2027-01-01T00:00:00.000Z' } }],
    ['a commit that passed before', { red: { lastGreenCommit: 'c2' } }],
    ['a later commit', { red: { firstRedCommit: 'c0' } }],
  ])('is not sent for %s', (_, fields) => expect(decideBreak(fields)).toEqual([]));
});

it.each([{ deletedAt: AT }, { role: 'viewer' }, { role: 'producer' }, { email: undefined }, { mailOn: undefined }])(
  'sends nothing to a user with %j',
  (fields) => expect(toRecipient({ ...MONA, ...fields })).toBeNull(),
);
