import { describe, expect, it } from 'vitest';
import { at, failure, pass, REPO, withPolicy } from '../../../testing/scenario';
import { getWorkflowKey } from '../../workflows/matching';
import { getFailingWorkflows } from '../failing-workflows';

const autoResolving = withPolicy({ autoResolve: true });
const getStatus = (...commands) => autoResolving.given(...commands).state.ticket.status;
const event = (minute, host = 'github.com') => ({
  repo: REPO,
  repoId: { host, id: '1' },
  via: 'github-webhook',
  acceptedAt: at(minute),
});
const deleteBranch = (minute, branch) => ({
  type: 'retireWorkflows',
  retired: { ...event(minute), branch },
  now: at(minute),
});

describe('a deleted branch', () => {
  const onBranch = { workflowId: '7@next', branch: 'next' };

  it('takes its red workflows with it, and the entry says that they were not fixed', () => {
    const { entries } = autoResolving.given(failure(1, onBranch)).when(deleteBranch(2, 'next'));
    expect(entries).toMatchObject([
      { type: 'resolved', turn: 'fixed', unfixed: { reason: 'removed', by: null, workflows: ['CI'] } },
    ]);
  });

  it('starts afresh if it is created again', () => {
    const { ticket } = autoResolving.given(failure(1, onBranch), deleteBranch(2, 'next'), failure(3, onBranch)).state;
    expect(ticket).toMatchObject({ status: 'open', redSince: at(3) });
  });

  it('stays gone if one of its runs arrives late', () => {
    expect(
      getStatus(failure(1, onBranch), deleteBranch(3, 'next'), failure(2, { ...onBranch, acceptedAt: at(4) })),
    ).toBe('done');
  });

  it("leaves the default branch's workflow red, whose branch has only been renamed", () => {
    expect(getStatus(failure(1, { workflowId: '7', branch: 'master' }), deleteBranch(2, 'master'))).toBe('open');
  });
});

describe('a workflow that cannot pass itself', () => {
  const fromHost = { via: 'watch' };

  it.each([
    ["GitHub's placeholder", { workflowId: 'BuildFailed', workflowName: 'GitHub Actions' }, {}],
    ['the placeholder as format 1 stored it', { workflowId: '99', workflowName: 'BuildFailed' }, {}],
    [
      'that of a former default branch',
      { workflowId: 'master (push)', branch: 'master', followsDefaultBranch: true },
      { workflowId: 'main (push)', branch: 'main', followsDefaultBranch: true },
    ],
  ])('such as %s is cleared by a later pass that takes its place, in either order', (_, old, replacement) => {
    const [failed, passed] = [failure(2, old), pass(3, { ...fromHost, ...replacement })];
    expect([getStatus(failed, passed), getStatus(passed, failed)]).toEqual(['done', 'done']);
    expect(getStatus(failed, pass(1, { ...fromHost, ...replacement }))).toBe('open');
    expect(getStatus(failed, pass(3, { ...fromHost, ...replacement, runId: '1' }))).toBe('open');
  });
});

describe('a workflow that an admin removes', () => {
  it('no longer closes the gate, and the entry names the admin', () => {
    const red = autoResolving.given(failure(1));
    const key = getWorkflowKey(red.state.ci.workflows[0]);
    const { state, entries } = red.when({
      type: 'removeWorkflow',
      key,
      cause: { at: at(2), actor: 'mona', via: 'api' },
    });
    expect(entries).toMatchObject([{ unfixed: { reason: 'removed', by: 'mona' } }]);
    expect(getFailingWorkflows(state)).toEqual([]);
  });
});

describe('a repository that is archived on one of two hosts', () => {
  const both = autoResolving.given(failure(1, { origin: 'github.com' }), failure(2, { origin: 'ghe.example' }));
  const archived = both.given({ type: 'retireRepo', repo: event(3) });

  it("stays red with the other host's workflow", () => {
    expect(archived.state.ticket.redWorkflows).toMatchObject([{ origin: 'ghe.example' }]);
  });

  it('has both again once it is unarchived', () => {
    expect(archived.when({ type: 'confirmRepo', repo: event(4), now: at(4) }).state.ticket.redWorkflowCount).toBe(2);
  });
});
