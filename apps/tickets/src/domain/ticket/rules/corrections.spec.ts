import { describe, expect, it } from 'vitest';
import { at, edit, failure, fromJob, pass, REPO, withJobs, withPolicy } from '../../../testing/scenario';

const autoResolving = withPolicy({ autoResolve: true });
const HOST = { via: 'watch', workflowId: '7' };
const duplicate = ({ run }) => ({ type: 'recordDuplicateRun', run });
const part = ({ run }) => ({ type: 'recordRunPart', run });
const poll = (minute, unfinishedRunIds = []) => ({
  type: 'restoreHostVerdicts',
  poll: { repo: REPO, source: 'github-actions', via: 'watch', acceptedAt: at(minute), redIds: ['7'], unfinishedRunIds },
});

describe('a pass that comes again with its jobs', () => {
  const closed = autoResolving.given(withJobs(1, { failed: ['backend'] }), pass(2, { via: 'watch' }));

  it('takes back the resolution if it skipped the red job', () => {
    const { state, entries } = closed.when(duplicate(withJobs(2, { skipped: ['backend'] })));
    expect(entries).toMatchObject([{ type: 'reopened', turn: 'broke', actor: null }]);
    expect(state.ticket).toMatchObject({
      occurrenceCount: 1,
      redSince: at(1),
      episode: { number: 1, resolvedAt: null },
    });
  });

  it('loses nothing if it then comes once more without them', () => {
    const reopened = closed.given(duplicate(withJobs(2, { skipped: ['backend'] })));
    expect(reopened.when(duplicate(pass(2, { via: 'watch' }))).state).toBe(reopened.state);
  });
});

describe('another report about a failure that has been counted', () => {
  const named = (name) => ({ failedJobs: [{ name, steps: [] }] });
  const failed = autoResolving.given(fromJob(1, 7, 'linux', 'failure', named('linux')));

  it('adds its job, and no count', () => {
    const { ticket } = failed.when(part(fromJob(2, 7, 'windows', 'failure', named('windows')))).state;
    expect(ticket).toMatchObject({
      occurrenceCount: 1,
      failedJobs: [{ name: 'linux' }, { name: 'windows' }],
      redWorkflows: [{ redJobs: ['linux', 'windows'] }],
    });
  });

  it('from the host does not reopen a ticket that a person has resolved', () => {
    const fromHost = duplicate(withJobs(3, { failed: ['Linux'] }, { runId: '7', runNumber: 7 }));
    expect(failed.given(edit(2, { status: 'done' })).when(fromHost).state.ticket.status).toBe('done');
  });
});

describe('a poll that finds a workflow red', () => {
  const red = autoResolving.given(failure(1, HOST));

  it.each([
    ['no number', [pass(2, { runNumber: undefined })]],
    ['a number that no real run will reach', [pass(2, { runNumber: 99_999 })]],
    ['many others', Array.from({ length: 30 }, (_, index) => pass(2 + index))],
  ])("restores its verdict over a token's pass with %s", (_, passes) => {
    const { state } = red.given(...passes).when(poll(50));
    expect(state.ticket).toMatchObject({ status: 'open', occurrenceCount: 1, redSince: at(1), episode: { number: 1 } });
  });

  it("drops a token's failure too, which no real run could outrank", () => {
    expect(red.given(failure(2, { runNumber: 998 }), poll(3), pass(4, HOST)).state.ticket.status).toBe('done');
  });

  it('leaves a pass from a run that has yet to finish', () => {
    const closed = red.given(pass(2));
    expect(closed.when(poll(3, ['2'])).state).toBe(closed.state);
  });

  it("does not stop the host's own pass of that run from counting", () => {
    expect(red.given(pass(2), poll(3)).when(duplicate(pass(2, HOST))).state.ticket.status).toBe('done');
  });

  it('leaves a ticket that a person has resolved', () => {
    expect(red.given(edit(2, { status: 'done' }), pass(3)).when(poll(4)).state.ticket.status).toBe('done');
  });
});
