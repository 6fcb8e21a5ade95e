import { describe, expect, it } from 'vitest';
import { at, edit, failure, given, pass, timer, withPolicy } from '../../../testing/scenario';

const hourly = { expectRuns: [{ workflow: 'CI', within: '1h' }] };

describe('a snooze', () => {
  it('ends at its time, and not before', () => {
    const snoozed = given(failure(1), edit(2, { snoozedUntil: at(60) }));
    expect(snoozed.when(timer(59)).changes).toEqual([]);
    expect(snoozed.when(timer(60)).entries).toMatchObject([{ type: 'unsnoozed', via: 'timer' }]);
  });
});

describe('an expected run', () => {
  const reported = withPolicy(hourly).given(pass(1));

  it('counts as a failure when it is overdue, and not before', () => {
    expect(reported.when(timer(60)).changes).toEqual([]);
    const { state, changes } = reported.when(timer(61));
    expect(changes).toEqual(['opened']);
    expect(state.ticket.redWorkflows).toMatchObject([{ workflowName: 'CI', isSilent: true, redSince: at(61) }]);
  });

  it('counts once, however long the silence lasts', () => {
    expect(reported.given(timer(61)).when(timer(500)).changes).toEqual([]);
  });

  it('is recovered by the next pass, which also starts a new deadline', () => {
    const silent = reported.given(timer(61));
    expect(silent.when(pass(90)).events.at(-1)).toMatchObject({ entry: { turn: 'fixed' }, recoveredAt: at(90) });
    expect(silent.given(pass(90)).when(timer(150)).changes).toEqual(['failed']);
  });

  it('is missed by a workflow that has never reported, if the rule names that workflow', () => {
    const { state } = withPolicy({ ...hourly, expectedSince: { ci: at(0) } }).when(timer(60));
    expect(state.ticket.message).toMatch(/^CI has reported nothing for .*It has never reported\.$/);
  });

  it('is not expected of an ignored workflow', () => {
    const ignored = withPolicy({ ...hourly, ignoreWorkflows: ['CI'] }).given(pass(1));
    expect(ignored.when(timer(500)).changes).toEqual([]);
  });
});
