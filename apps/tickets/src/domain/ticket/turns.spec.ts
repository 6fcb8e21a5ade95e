import { describe, expect, it } from 'vitest';
import { at, edit, failure, given, pass, withPolicy } from '../../testing/scenario';

const deploy = { workflowName: 'Deploy' };

describe('`broke`', () => {
  it('is set when a second workflow turns red, and only then', () => {
    const red = given(failure(1), pass(5, deploy));
    expect(red.when(failure(6, deploy)).entries).toMatchObject([{ type: 'failed', turn: 'broke' }]);
    expect(red.given(failure(6, deploy)).when(failure(7, deploy)).entries[0].turn).toBeUndefined();
    expect(red.when(failure(4, deploy)).entries[0].turn).toBeUndefined();
  });
});

describe('`fixed`', () => {
  it('stands alone after a pass', () => {
    expect(given(failure(1)).when(pass(2)).entries[0]).not.toHaveProperty('unfixed');
  });

  it('says who resolved the ticket while its last run had failed', () => {
    expect(given(failure(1)).when(edit(2, { status: 'done' })).entries).toMatchObject([
      { turn: 'fixed', unfixed: { reason: 'resolved', by: 'mona', workflows: ['CI'] } },
    ]);
  });

  it.each([true, false])('says who ignored the workflow, with autoResolve %s', (autoResolve) => {
    const { entries } = withPolicy({ autoResolve })
      .given(failure(1))
      .whenPolicyBecomes(2, { autoResolve, ignoreWorkflows: ['CI'] });
    expect(entries).toMatchObject([{ turn: 'fixed', unfixed: { reason: 'ignored', by: 'mona', workflows: ['CI'] } }]);
  });
});

describe('a workflow that stops being red while another stays red', () => {
  const red = given(failure(1), failure(2, deploy));

  it('is named if it was ignored', () => {
    const [entry] = red.whenPolicyBecomes(3, { ignoreWorkflows: ['CI'] }).entries;
    expect([entry.turn, entry.unfixed]).toEqual([undefined, { reason: 'ignored', by: 'mona', workflows: ['CI'] }]);
  });

  it('is not named if it passed', () => {
    expect(red.when(pass(3)).entries.map(({ unfixed }) => unfixed)).toEqual([undefined]);
  });
});

describe('a resolution that is undone', () => {
  it('leaves the ticket as it was, with both steps in the history', () => {
    const { ticket: before } = given(failure(1)).state;
    const { state, entries } = given(failure(1), edit(2, { status: 'done' })).when(edit(3, { status: 'open' }));
    expect(entries).toMatchObject([{ type: 'reopened', episode: 1 }]);
    expect(state.ticket).toEqual({ ...before, version: 3, updatedAt: at(3) });
  });

  it('starts a new episode if the workflow has passed in between', () => {
    const passed = given(failure(1), edit(2, { status: 'done' }), pass(3));
    expect(passed.when(edit(4, { status: 'open' })).state.ticket.episode.number).toBe(2);
  });
});
