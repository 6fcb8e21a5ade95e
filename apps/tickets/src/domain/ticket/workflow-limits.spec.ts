import { UNTRACKED_JOBS } from '@crowsnest/contracts';
import { describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { at, edit, fromJob, given, REPO, ruleSet, runAt, Scenario, withJobs, withPolicy } from '../../testing/scenario';
import { applyDecision } from '../repo/apply-decision';
import { applyRuns } from '../repo/apply-runs';
import { toState } from '../repo/repo';
import { createSnapshot, UnitOfWork } from '../repo/unit-of-work';
import { getWorkflowKey } from '../workflows/matching';
import { pruneRuns } from '../workflows/prune-runs';
import { decide } from './decide';
import { getFailingWorkflows } from './failing-workflows';
import { updateCi } from './state';

/** One repository, whose state is saved and limited after each batch of runs. */
class SavedRepo {
  snapshot = createSnapshot([], [], []);
  minute = 0;

  constructor(policy = {}) {
    this.rules = ruleSet({ autoResolve: true, ...policy });
  }

  get state() {
    return toState(this.snapshot.repos.get('id'), this.rules, this.snapshot.tickets.get('id'));
  }

  report(status, names, fields) {
    const runs = names.map((workflowName) => runAt(++this.minute, { workflowName, status, ...fields }));
    const context = {
      snapshot: this.snapshot,
      sealedKeys: new Map(),
      rules: this.rules,
      newId: 'id',
      now: Date.parse(at(this.minute)),
    };
    this.save(applyRuns(runs, context).unit);
    expect(JSON.stringify(this.state.ci.workflows).length).toBeLessThan(255_000);
    return this.state.ticket;
  }

  execute(command) {
    const unit = new UnitOfWork(this.snapshot);
    applyDecision(unit, decide(this.state, command), at(this.minute));
    this.save(unit);
    return this.state.ticket;
  }

  save(unit) {
    for (const part of ['aliases', 'repos', 'tickets'])
      for (const [key, value] of unit[part]) this.snapshot[part].set(key, value);
  }
}

const getNames = (count, prefix = 'workflow') => range(count).map((index) => `${prefix} ${index}`);

describe('the limit on workflows', () => {
  it.each([1, 7])('keeps 250 that have failed %i times red, until the last one passes', (times) => {
    const [repo, names] = [new SavedRepo(), getNames(250)];
    for (let time = 0; time < times; time++) repo.report('failure', names);
    expect(repo.report('success', names.slice(50))).toMatchObject({
      status: 'open',
      redWorkflowCount: 50,
      redSince: at(1),
    });
    expect(repo.report('success', names.slice(0, 50)).status).toBe('done');
  });

  it('keeps the gate closed for failures that a person has resolved', () => {
    const [repo, names] = [new SavedRepo(), getNames(250)];
    repo.report('failure', names);
    repo.execute({ type: 'editTicket', edit: { status: 'done' }, cause: { at: at(250), actor: 'mona', via: 'api' } });
    repo.report('success', names.slice(50));
    expect(getFailingWorkflows(repo.state)).toHaveLength(50);
  });

  it('keeps a workflow that has missed a run', () => {
    const repo = new SavedRepo({ expectRuns: [{ workflow: 'night*', within: '1h' }] });
    repo.report('success', ['nightly']);
    repo.report('success', getNames(210));
    repo.execute({ type: 'fireTimer', now: at(repo.minute) });
    expect(repo.report('success', getNames(210, 'other'))).toMatchObject({
      status: 'open',
      redWorkflows: [{ workflowName: 'nightly' }],
    });
  });

  it('keeps a red workflow that is disabled, in case it is enabled again', () => {
    const repo = new SavedRepo();
    const setList = (retiredIds) => {
      const now = at(++repo.minute);
      const list = {
        repo: REPO,
        source: 'github-actions',
        via: 'watch',
        acceptedAt: now,
        isComplete: false,
        activeIds: [],
        retiredIds,
      };
      return repo.execute({ type: 'updateWorkflowList', list, now });
    };
    repo.report('failure', ['deploy'], { workflowId: '7' });
    expect(setList(['7']).status).toBe('done');
    repo.report('success', getNames(200));
    setList([]);
    expect(getFailingWorkflows(repo.state)).toMatchObject([{ workflowName: 'deploy' }]);
  });

  it('stays red for those that do not fit at all, until an admin removes them', () => {
    const [repo, names] = [new SavedRepo(), getNames(600, 'x'.repeat(240))];
    const { redWorkflowCount } = repo.report('failure', names);
    expect(redWorkflowCount).toBe(repo.state.ci.workflows.length);
    expect(repo.report('success', names.toReversed())).toMatchObject({
      status: 'open',
      redWorkflows: [{ workflowName: 'Workflows beyond the limit', redSince: at(1), note: expect.any(String) }],
    });
    const key = getWorkflowKey(
      repo.state.ci.workflows.find(({ workflowName }) => workflowName.startsWith('Workflows')),
    );
    const cause = { at: at(repo.minute + 1), actor: 'admin', via: 'api' };
    expect(repo.execute({ type: 'removeWorkflow', key, cause }).status).toBe('done');
  });
});

describe('the limit on the runs of a workflow', () => {
  const report = (jobs, number, status) =>
    jobs.map((job, index) => fromJob(number * 1_000 + index, number, job, status, { commit: 'c'.repeat(250) }));

  it('keeps each of 400 jobs red that reported by itself, until the last one passes', () => {
    const jobs = getNames(400, 'leg');
    const mostPassed = withPolicy({ autoResolve: true }).given(
      ...report(jobs, 1, 'failure'),
      ...report(jobs.slice(5), 2, 'success'),
    );
    expect(mostPassed.state.ticket).toMatchObject({ status: 'open', redWorkflows: [{ redJobs: jobs.slice(0, 5) }] });
    expect(mostPassed.given(...report(jobs.slice(0, 5), 3, 'success')).state.ticket.status).toBe('done');
  });

  it.each([
    [
      'was on another branch',
      [
        fromJob(1, 1, 'a', 'failure', { branch: 'main' }),
        ...['b', 'c', 'd'].map((job, index) => fromJob(2 + index, 2, job, 'failure', { branch: 'develop' })),
      ],
      ['a', 'b', 'c', 'd'].map((job, index) => fromJob(10 + index, 3, job, 'success', { branch: 'develop' })),
    ],
    [
      'was dismissed, and then skipped',
      [
        withJobs(1, { failed: ['a'] }),
        edit(2, { status: 'done' }),
        ...['b', 'c', 'd'].map((job, index) =>
          withJobs(3 + index, { failed: [job], skipped: ['a', 'b', 'c'].slice(0, index + 1) }),
        ),
      ],
      [withJobs(10, { skipped: ['a'] })],
    ],
  ])('keeps a job red that %s', (_, before, after) => {
    const { state } = given(...before);
    const workflows = state.ci.workflows.map((workflow) => ({ ...workflow, runs: pruneRuns(workflow, 0) }));
    const passed = new Scenario(updateCi(state, { workflows })).given(...after);
    expect(getFailingWorkflows(passed.state)).toMatchObject([{ redJobs: ['a'] }]);
  });

  it('does not take the jobs beyond the limit as removed', () => {
    const daily = range(1, 41).map((day) => withJobs(day * 24 * 60, { skipped: ['leg 550'] }));
    expect(
      given(withJobs(1, { failed: [UNTRACKED_JOBS], isComplete: false }), ...daily).state.ticket.redWorkflowCount,
    ).toBe(1);
  });

  it('stays red for jobs whose names do not fit, until a run passes that skips no job', () => {
    const groups = range(4).map((group) => getNames(450, `${group}`.repeat(90)));
    const partial = (minute, jobs) => withJobs(minute, { ...jobs, isComplete: false });
    const passed = withPolicy({ autoResolve: true }).given(
      ...groups.map((failed, index) => partial(index, { failed })),
      ...groups.slice(1).map((jobs, index) => partial(10 + index, { passed: jobs })),
      withJobs(20, { skipped: groups[0].slice(-1) }),
    );
    expect(passed.state.ticket.status).toBe('open');
    expect(passed.given(withJobs(21, {})).state.ticket.status).toBe('done');
  });
});
