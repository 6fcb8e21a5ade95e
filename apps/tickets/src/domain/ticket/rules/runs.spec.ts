import { describe, expect, it } from 'vitest';
import { at, edit, failure, given, pass, runAt, withPolicy } from '../../../testing/scenario';

const autoResolving = withPolicy({ autoResolve: true });
const deploy = { workflowName: 'Deploy' };

describe('a failure', () => {
  it('opens a ticket if there is none', () => {
    const { state, entries } = given().when(failure(1, { message: 'Tests failed' }));
    expect(entries).toMatchObject([{ type: 'opened', turn: 'broke', version: 1, episode: 1 }]);
    expect(state.ticket).toMatchObject({
      status: 'open',
      occurrenceCount: 1,
      message: 'Tests failed',
      redSince: at(1),
    });
  });

  it('is counted on an open ticket, which stays red since the first failure', () => {
    const { state, entries } = given(failure(1)).when(failure(2));
    expect(entries.map(({ type, turn }) => [type, turn])).toEqual([['failed', undefined]]);
    expect(state.ticket).toMatchObject({ occurrenceCount: 2, runId: '2', redSince: at(1), episode: { failures: 2 } });
  });

  it('reopens a resolved ticket in a new episode', () => {
    const { state, changes } = given(failure(1), edit(2, { status: 'done' })).when(failure(3));
    expect(changes).toEqual(['reopened']);
    expect(state.ticket).toMatchObject({ status: 'open', redSince: at(3), episode: { number: 2, failures: 1 } });
  });

  it('is counted when it arrives late, but the ticket keeps showing the latest failure', () => {
    const { state } = given(failure(5)).when(failure(3, { acceptedAt: at(6) }));
    expect(state.ticket).toMatchObject({ occurrenceCount: 2, runId: '5', redSince: at(3) });
  });

  it('lists the workflow that has been red longest first', () => {
    const { state } = given(failure(1, deploy)).when(failure(2));
    expect(state.ticket.redWorkflows.map(({ workflowName }) => workflowName)).toEqual(['Deploy', 'CI']);
  });

  it('of an ignored workflow is neither counted nor shown', () => {
    const { state, events } = withPolicy({ ignoreWorkflows: ['c*'] }).when(failure(1));
    expect(events).toEqual([{ type: 'runIgnored' }]);
    expect(state.ticket).toBeUndefined();
  });

  it("from a watch's first poll is quiet", () => {
    expect(given().when(failure(1, { isBaseline: true })).entries).toMatchObject([{ type: 'opened', isQuiet: true }]);
  });
});

describe('a late failure, with autoResolve', () => {
  it('does not reopen the ticket if a newer run has passed', () => {
    const { state, changes } = autoResolving.given(failure(1), pass(3)).when(failure(2, { acceptedAt: at(4) }));
    expect(changes).toEqual(['failed']);
    expect(state.ticket).toMatchObject({ status: 'done', occurrenceCount: 2 });
  });

  it('creates a ticket that is already done if a newer run has passed', () => {
    const { state, entries } = autoResolving.given(pass(3)).when(failure(2, { acceptedAt: at(4) }));
    expect(entries).toMatchObject([{ type: 'failed', isQuiet: true }]);
    expect(state.ticket).toMatchObject({ status: 'done', episode: null });
  });

  it('does not reopen the ticket if it finished before a person resolved it', () => {
    const resolved = autoResolving.given(failure(1), edit(5, { status: 'done' }));
    expect(resolved.when(failure(4, { acceptedAt: at(6) })).state.ticket.status).toBe('done');
  });

  it('reopens the ticket if its time is in whole seconds, and falls in the second of the resolution', () => {
    const resolved = autoResolving.given(failure(1), edit(5, { status: 'done' }));
    const finishedAt = at(5).replace('.500', '.000');
    expect(resolved.when(failure(4, { finishedAt, acceptedAt: at(6) })).changes).toEqual(['reopened']);
  });
});

describe('a late failure, without autoResolve', () => {
  it('reopens a resolved ticket', () => {
    const resolved = given(failure(1), edit(5, { status: 'done' }));
    expect(resolved.when(failure(4, { acceptedAt: at(6) })).changes).toEqual(['reopened']);
  });
});

describe('a pass', () => {
  it('is counted, but creates no ticket', () => {
    const { state, events } = given().when(pass(1));
    expect(events).toEqual([{ type: 'runCounted', at: at(1), status: 'success' }]);
    expect(state.ticket).toBeUndefined();
  });

  it('leaves the ticket open but no longer red, without autoResolve', () => {
    const { state, entries } = given(failure(1)).when(pass(2));
    expect(entries).toMatchObject([{ type: 'passing', turn: 'fixed', pass: { runId: '2' } }]);
    expect(state.ticket).toMatchObject({ status: 'open', redWorkflowCount: 0, passingSince: at(2), updatedAt: at(1) });
  });

  it('resolves the ticket, with autoResolve', () => {
    const { state, entries } = autoResolving.given(failure(1)).when(pass(2, { acceptedAt: at(9) }));
    expect(entries).toMatchObject([{ type: 'resolved', reason: 'passing', turn: 'fixed' }]);
    expect(state.ticket).toMatchObject({ status: 'done', episode: { resolvedAt: at(2), resolvedBy: null } });
  });

  it('clears only its own workflow', () => {
    const { state, changes } = autoResolving.given(failure(1), failure(2, deploy)).when(pass(3));
    expect(changes).toEqual(['updated']);
    expect(state.ticket).toMatchObject({ status: 'open', redWorkflows: [deploy] });
  });

  it('clears nothing if it is older than the failure', () => {
    const { state } = autoResolving.given(failure(5)).when(pass(3, { acceptedAt: at(6) }));
    expect(state.ticket).toMatchObject({ status: 'open', redWorkflowCount: 1 });
  });

  it('on the commit that failed marks the workflow as flaky, once', () => {
    const commit = { commit: 'abc' };
    const failed = given(failure(1, commit), failure(2, commit));
    expect(failed.when(pass(3, commit)).events[0].flakyWorkflow).toMatchObject({ workflowName: 'CI' });
    expect(failed.given(pass(3, commit)).when(pass(4, commit)).events[0].flakyWorkflow).toBeUndefined();
    expect(failed.when(pass(3, { commit: 'def' })).events[0].flakyWorkflow).toBeUndefined();
  });
});

describe('a duplicate run', () => {
  const failedJobs = [{ name: 'test', steps: ['Run unit tests'] }];
  const duplicate = (minute, fields) => ({ type: 'recordDuplicateRun', run: runAt(minute, fields) });

  it('adds its failed jobs to a ticket that shows it without them', () => {
    const { state, changes } = given(failure(1)).when(duplicate(1, { failedJobs }));
    expect(changes).toEqual(['updated']);
    expect(state.ticket).toMatchObject({ failedJobs, occurrenceCount: 1 });
  });

  it.each([
    ['has no jobs', duplicate(2)],
    ['is not the run that the ticket shows', duplicate(1, { failedJobs })],
    ['is another attempt', duplicate(2, { failedJobs, runAttempt: 2 })],
  ])('changes nothing if it %s', (_, command) => {
    const scenario = given(failure(1), failure(2));
    expect(scenario.when(command).state).toBe(scenario.state);
  });
});
