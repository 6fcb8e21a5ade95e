import { describe, expect, it } from 'vitest';
import { at, edit, failure, given, pass, REPO, timer, withPolicy } from '../../../testing/scenario';

const event = (minute) => ({ repo: REPO, acceptedAt: at(minute), via: 'watch' });
const retire = (minute) => ({ type: 'retireRepo', repo: event(minute) });
const confirm = (minute) => ({ type: 'confirmRepo', repo: event(minute), now: at(minute) });
const list = (minute, activeIds, fields) => ({
  type: 'updateWorkflowList',
  list: { ...event(minute), source: 'github-actions', activeIds, retiredIds: [], isComplete: true, ...fields },
  now: at(minute),
});
const hourly = withPolicy({ expectRuns: [{ workflow: 'CI', within: '1h' }] });

describe('retiring a repository', () => {
  it('resolves its ticket', () => {
    expect(given(failure(1)).when(retire(2)).entries).toMatchObject([{ type: 'resolved', reason: 'retired' }]);
  });

  it.each([
    ['it is retired already', retire(2)],
    ['a run has finished since', failure(4)],
    ['the host has shown it as active since', confirm(4)],
  ])('changes nothing if %s', (_, earlier) => {
    const scenario = given(failure(1), earlier);
    expect(scenario.when(retire(3)).state).toBe(scenario.state);
  });

  it('keeps the ticket closed for a late failure, but not for a new one', () => {
    const retired = given(failure(1), retire(3));
    expect(retired.when(failure(2, { acceptedAt: at(4) })).changes).toEqual(['failed']);
    expect(retired.when(failure(4)).changes).toEqual(['reopened']);
  });

  it('stops expecting its runs', () => {
    expect(hourly.given(pass(1), retire(2)).when(timer(500)).changes).toEqual([]);
  });
});

describe('unarchiving a repository', () => {
  it('makes its failures red again', () => {
    const { state, changes } = given(failure(1), retire(2)).when(confirm(3));
    expect(changes).toEqual(['reopened']);
    expect(state.ticket.redSince).toBe(at(1));
  });

  it('does not undo what a person had resolved', () => {
    expect(given(failure(1), edit(2, { status: 'done' }), retire(3)).when(confirm(4)).changes).toEqual([]);
  });

  it('has no effect if the event is older than the retirement', () => {
    expect(given(failure(1), retire(3)).when(confirm(2)).changes).toEqual([]);
  });

  it('gives expected runs their full time again', () => {
    const unarchived = hourly.given(pass(1), retire(2), confirm(500));
    expect(unarchived.when(timer(559)).changes).toEqual([]);
    expect(unarchived.when(timer(560)).changes).toEqual(['opened']);
  });
});

describe("the host's list of workflows", () => {
  const red = withPolicy({ autoResolve: true }).given(failure(1, { workflowId: '7' }));

  it('clears a red workflow that is missing from a complete list', () => {
    expect(red.when(list(2, ['8'])).changes).toEqual(['resolved']);
  });

  it('clears a workflow that is missing from a partial list only if it is listed as retired', () => {
    expect(red.when(list(2, [], { isComplete: false })).changes).toEqual([]);
    expect(red.when(list(2, [], { isComplete: false, retiredIds: ['7'] })).changes).toEqual(['resolved']);
  });

  it('makes the workflow red again when it is enabled', () => {
    expect(red.given(list(2, [])).when(list(3, ['7'])).changes).toEqual(['reopened']);
  });

  it('is disregarded if a newer list is known', () => {
    expect(red.given(list(3, ['7'])).when(list(2, [])).changes).toEqual([]);
  });

  it('does not hide a run that finished after the list was read', () => {
    expect(red.given(list(2, [])).when(failure(3, { workflowId: '7' })).changes).toEqual(['reopened']);
  });

  it('does not apply to an id that the host did not give, or to another source', () => {
    expect(given(failure(1, { workflowId: 'ci.yml' })).when(list(2, [])).changes).toEqual([]);
    expect(red.when(list(2, [], { source: 'gitlab-ci' })).changes).toEqual([]);
  });
});
