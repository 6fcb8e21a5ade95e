import { describe, expect, it } from 'vitest';
import { at, edit, failure, given, pass, timer, withPolicy } from '../../../testing/scenario';

const ignoringCi = withPolicy({ ignoreWorkflows: ['CI'] });

describe('a new policy', () => {
  it('changes nothing if it makes no difference', () => {
    expect(given(failure(1)).whenPolicyBecomes(2, { autoResolve: true }).events).toEqual([]);
  });

  it("sets the ticket's team", () => {
    const { state, changes } = given(failure(1)).whenPolicyBecomes(2, { team: 'payments' });
    expect(changes).toEqual(['updated']);
    expect(state.ticket.team).toBe('payments');
  });

  it('with autoResolve closes a ticket that is passing, as of its pass', () => {
    const { state } = given(failure(1), pass(2)).whenPolicyBecomes(9, { autoResolve: true });
    expect(state.ticket).toMatchObject({ status: 'done', episode: { resolvedAt: at(2) } });
  });

  it('that ignores the only red workflow leaves the ticket green, but counts no recovery', () => {
    const { events } = given(failure(1)).whenPolicyBecomes(2, { ignoreWorkflows: ['CI'] });
    expect(events).toMatchObject([{ entry: { type: 'passing', turn: 'fixed' }, recoveredAt: undefined }]);
  });

  it('that stops ignoring a workflow counts only its latest failure', () => {
    const { state, changes } = ignoringCi.given(failure(1), failure(2)).whenPolicyBecomes(3, {});
    expect(changes).toEqual(['opened']);
    expect(state.ticket).toMatchObject({ occurrenceCount: 1, runId: '2', message: 'CI failed while it was ignored' });
  });

  it('that stops ignoring a workflow does not count a failure from before a resolution', () => {
    const resolved = ignoringCi.given(failure(1), failure(2, { workflowName: 'Deploy' }), edit(3, { status: 'done' }));
    expect(resolved.whenPolicyBecomes(4, {}).changes).toEqual([]);
  });

  it('that gives a silent workflow more time makes it green again', () => {
    const silent = withPolicy({ expectRuns: [{ workflow: 'CI', within: '1h' }] }).given(pass(1), timer(70));
    const { state } = silent.whenPolicyBecomes(71, { expectRuns: [{ workflow: 'CI', within: '2h' }] });
    expect(state.ticket.redWorkflowCount).toBe(0);
    expect(state.ci.missedRuns).toEqual([]);
  });
});
