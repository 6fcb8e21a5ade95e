import { describe, expect, it } from 'vitest';
import { at, edit, failure, given, pass, Scenario, withPolicy } from '../../../testing/scenario';

const errorWithCode = (code) => expect.objectContaining({ code });

describe('resolving by hand', () => {
  it('closes the ticket, and records who did it', () => {
    const { state, entries } = given(failure(1)).when(edit(2, { status: 'done' }));
    expect(entries).toMatchObject([{ type: 'resolved', actor: 'mona', turn: 'fixed' }]);
    expect(state.ticket).toMatchObject({ status: 'done', redWorkflows: [], episode: { resolvedBy: 'mona' } });
  });

  it("dismisses the failures, so that another workflow's failure does not bring them back", () => {
    const { state } = given(failure(1), edit(2, { status: 'done' })).when(failure(3, { workflowName: 'Deploy' }));
    expect(state.ticket.redWorkflows).toMatchObject([{ workflowName: 'Deploy' }]);
  });
});

describe('reopening by hand', () => {
  it("undoes a person's resolution, so that the workflows are red again", () => {
    const { state, entries } = given(failure(1), edit(2, { status: 'done' })).when(edit(3, { status: 'open' }));
    expect(entries).toMatchObject([{ type: 'reopened', turn: 'broke' }]);
    expect(state.ticket).toMatchObject({ status: 'open', redSince: at(1) });
  });

  it('holds a green ticket open under autoResolve, until the next pass', () => {
    const reopened = withPolicy({ autoResolve: true }).given(failure(1), pass(2), edit(3, { status: 'open' }));
    expect(reopened.whenPolicyBecomes(4, { autoResolve: true }).changes).toEqual([]);
    expect(reopened.when(pass(4)).changes).toEqual(['resolved']);
  });
});

describe('an edit', () => {
  it('makes one change for each field that differs', () => {
    const { entries } = given(failure(1)).when(edit(2, { assignee: 'mona', snoozedUntil: at(60), status: 'done' }));
    expect(entries.map(({ type, version }) => [type, version])).toEqual([
      ['assigned', 2],
      ['snoozed', 3],
      ['resolved', 4],
    ]);
  });

  it('changes nothing if no field differs', () => {
    const scenario = given(failure(1));
    expect(scenario.when(edit(2, { status: 'open', assignee: null, snoozedUntil: null })).state).toBe(scenario.state);
  });

  it('ends a snooze with null', () => {
    const snoozed = given(failure(1), edit(2, { snoozedUntil: at(60) }));
    expect(snoozed.when(edit(3, { snoozedUntil: null })).changes).toEqual(['unsnoozed']);
  });

  it("never moves the ticket's time backwards", () => {
    expect(given(failure(5)).when(edit(4, { assignee: 'mona' })).state.ticket.updatedAt).toBe(at(5));
  });

  it('is refused unless the ticket is at an expected version', () => {
    const scenario = given(failure(1), failure(2));
    expect(() => scenario.when(edit(3, { status: 'done' }, [1]))).toThrow(errorWithCode('stale-version'));
    expect(scenario.when(edit(3, { status: 'done' }, [1, 2])).changes).toEqual(['resolved']);
  });

  it('is refused if there is no ticket', () => {
    expect(() => given(pass(1)).when(edit(2, { status: 'done' }))).toThrow(errorWithCode('not-found'));
  });

  it('is refused if the ticket was merged into another', () => {
    const { state } = given(failure(1), edit(2, { status: 'done' }));
    const merged = new Scenario({ ...state, ticket: { ...state.ticket, mergedInto: 'ticket-2' } });
    expect(() => merged.when(edit(3, { status: 'open' }))).toThrow(errorWithCode('ticket-merged'));
  });
});

describe('purging users', () => {
  const assigned = given(failure(1), edit(2, { assignee: 'mona' }));
  const purge = (login) => ({ type: 'unassignUsers', logins: new Set([login]), now: at(3) });

  it('unassigns their tickets, and no others', () => {
    expect(assigned.when(purge('mona')).entries).toMatchObject([{ type: 'assigned', assignee: null, via: 'accounts' }]);
    expect(assigned.when(purge('hubot')).changes).toEqual([]);
  });
});
