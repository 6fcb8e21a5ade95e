import { describe, expect, it } from 'vitest';
import { TicketEventBuilder } from '../testing/ticket-events';
import { getAlert } from './alerts';
import { decideTicketEvent, decideWatchEvent } from './notification-rules';
import { decideReminders } from './reminders';

const [AT, LATER] = ['2026-12-01T10:00:00.000Z', '2026-12-09T10:00:00.000Z'];
const channel = (fields = {}) => ({
  ...{ id: 'pager', kind: 'pagerduty', isEnabled: true, createdAt: AT, remindAfter: '1h' },
  ...{ events: ['broke', 'fixed', 'watch'], repos: null, teams: null, ...fields },
});
const getActions = (decision) => (decision?.notifications ?? []).map(({ notice }) => getAlert(notice).action);

function breakAndFix() {
  const events = new TicketEventBuilder();
  return ['failure', 'success'].map((status) => events.next({ repo: 'acme/api', status, runId: status }, AT));
}

describe('an alert about a ticket', () => {
  it.each([
    ['nothing has changed', {}, {}],
    ['the channel does not take `fixed`', { events: ['broke'] }, {}],
    ['the ticket has moved to another team', { teams: ['web'] }, { team: 'data' }],
    ['the ticket is snoozed', {}, { snoozedUntil: LATER }],
  ])('is resolved once, and never dropped for a cause, if %s', (_, channelFields, ticketFields) => {
    const [broke, fixed] = breakAndFix();
    const first = decideTicketEvent({ seen: 0 }, broke, [channel()]);
    Object.assign(fixed.data.ticket, ticketFields);
    const second = decideTicketEvent(first.state, fixed, [channel(channelFields)]);
    expect([getActions(first), getActions(second)]).toEqual([['trigger'], ['resolve']]);
    expect([second.notifications[0].failureIds, second.state.alerted]).toEqual([undefined, undefined]);
  });

  it('is triggered by a reminder only while the ticket is red, and is then resolved', () => {
    const [broke, fixed] = breakAndFix();
    const channels = [channel({ events: ['reminder'] })];
    const reminded = decideReminders(decideTicketEvent({ seen: 0 }, broke, channels).state, channels, LATER);
    const passed = decideTicketEvent(reminded.state, fixed, channels);
    expect([reminded, passed].map(getActions)).toEqual([['trigger'], ['resolve']]);
    expect(decideReminders(passed.state, channels, '2027-01-01T00:00:00.000Z')).toBeUndefined();
  });
});

it("resolves a watch's alert although the channel no longer takes watches", () => {
  const event = (failingSince) => ({ time: AT, data: { watch: { id: 'w', target: 'acme/*', failingSince } } });
  const failed = decideWatchEvent({ seen: 0 }, event(AT), [channel()]);
  const recovered = decideWatchEvent(failed.state, event(null), [channel({ events: ['broke'] })]);
  expect([failed, recovered].map(getActions)).toEqual([['trigger'], ['resolve']]);
});
