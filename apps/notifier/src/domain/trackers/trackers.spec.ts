import { describe, expect, it } from 'vitest';
import { TicketEventBuilder } from '../../testing/ticket-events';
import { decideTicketEvent } from '../notification-rules';
import { observeCause, observeEpisode, recordingOutcomes } from './build-state';
import { createItem, getNextStep, withFailure } from './item';
import { applyTrackerPatch, parseIssueKey } from './tracker';
import { TrackerError } from './tracker-error';
import { findRuleSubjects } from './tracker-rule';

const [START, LATER] = ['2027-01-01T00:00:00.000Z', '2027-01-02T00:00:00.000Z'];
const tracker = {
  id: 't',
  name: 'ops',
  kind: 'jira-data-center',
  url: 'https://jira.example',
  project: 'OPS',
  labels: [],
  fields: {},
  onFixed: 'close',
  rule: { redFor: '2h' },
  ruleSince: START,
  isEnabled: true,
  revision: 1,
};
const item = { ...createItem('i', { id: 's', episode: 1 }, tracker, null, START), issue: { key: 'OPS-1' } };

/** Each step is a run's status, and what differs about its change and its ticket. */
function applyRuns(...steps) {
  const builder = new TicketEventBuilder();
  return steps.reduce(
    (state, [status, change, ticket]) => {
      const event = builder.next({ repo: 'acme/api', status }, START);
      const data = { change: { ...event.data.change, ...change }, ticket: { ...event.data.ticket, ...ticket } };
      return recordingOutcomes(decideTicketEvent)(state, { ...event, data }, []).state;
    },
    { seen: 0 },
  );
}

describe('a build', () => {
  it('is fixed by a passing run, even while its ticket is snoozed', () => {
    expect(observeEpisode(item, applyRuns(['failure'], ['success', {}, { snoozedUntil: LATER }])).build.status).toBe(
      'fixed',
    );
  });

  it.each([
    [
      'resolved by hand',
      { pass: undefined, unfixed: { reason: 'resolved', by: 'mona', workflows: ['CI'] } },
      { status: 'done' },
    ],
    ['ignored while another workflow passes', { unfixed: { reason: 'ignored', by: 'mona', workflows: ['CI'] } }, {}],
    ['retired', { pass: undefined, reason: 'retired' }, { status: 'done' }],
    ['merged', { turn: undefined }, { status: 'done', mergedInto: 'other' }],
  ])('is not fixed if it was %s', (_, change, ticket) => {
    expect(observeEpisode(item, applyRuns(['failure'], ['success', change, ticket])).build.status).toBe('unfixed');
  });

  it('is not called fixed once a later episode is red', () => {
    const state = applyRuns(
      ['failure'],
      ['success', {}, { status: 'done' }],
      ['failure', {}, { episode: { number: 2 } }],
    );
    expect(observeEpisode(item, state)).toMatchObject({ build: { status: 'unfixed' }, isOver: true });
    expect(observeEpisode({ ...item, reported: 'fixed' }, state).build.status).toBe('fixed');
  });

  it('of a cause is fixed only if every repository has passed', () => {
    const getStatus = (recoveredCount) =>
      observeCause(item, { status: 'done', repoCount: 3, recoveredCount }).build.status;
    expect([getStatus(3), getStatus(2), observeCause(item, undefined).build.status]).toEqual([
      'fixed',
      'unfixed',
      'unfixed',
    ]);
  });
});

it("a rule skips what a watch's first poll found red, until it has passed and broken again", () => {
  const inventory = [['failure', { isQuiet: true }], ['failure']];
  expect(findRuleSubjects(tracker, applyRuns(...inventory), LATER)).toEqual([]);
  expect(findRuleSubjects(tracker, applyRuns(...inventory, ['success'], ['failure']), LATER)).toMatchObject([
    { episode: 1 },
  ]);
});

it('an item is reopened if the response to closing it was lost, and the build is red again', () => {
  const lost = new TrackerError('No answer', { isTransient: true, mayHaveApplied: true });
  expect([getNextStep(item, tracker), getNextStep(withFailure(item, 'close', lost, tracker, START), tracker)]).toEqual([
    undefined,
    'reopen',
  ]);
});

describe("a tracker's settings", () => {
  it('refuse a link-local address', () => {
    expect(() => applyTrackerPatch(tracker, { url: 'http://[fe80::1]' }, [], LATER)).toThrow('link-local');
  });

  it('start the rule anew only if it has changed', () => {
    const getStart = (patch) => applyTrackerPatch(tracker, patch, [], LATER).ruleSince;
    expect([getStart({ token: 'new', rule: { redFor: '2h' } }), getStart({ rule: { redFor: '1h' } })]).toEqual([
      START,
      LATER,
    ]);
  });

  it('keep a rule going if it is only written another way, and store no empty filter', () => {
    const before = { ...tracker, rule: { redFor: '2h', teams: ['web', 'data'] } };
    const rule = { redFor: '120m', teams: ['Data', 'web'], repos: [], priorities: null };
    const after = applyTrackerPatch(before, { rule }, [], LATER);
    expect([after.ruleSince, after.rule]).toStrictEqual([START, { redFor: '120m', teams: ['Data', 'web'] }]);
    expect(applyTrackerPatch(before, { rule: { ...rule, teams: ['web'] } }, [], LATER).ruleSince).toBe(LATER);
  });
});

it.each([
  '12',
  'ops-12',
  'https://jira.example/browse/OPS-12/',
  'https://jira.example/boards/1?selectedIssue=OPS-12&a=1',
])('%s is a key', (input) => {
  expect(parseIssueKey(tracker, input)).toBe('OPS-12');
});
