import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { at, edit, failure, fromJob, pass, withJobs, withPolicy } from '../../../testing/scenario';
import { getFailingWorkflows } from '../failing-workflows';

const DAY = 24 * 60;
const autoResolving = withPolicy({ autoResolve: true });
const backendFails = withJobs(1, { failed: ['backend'], passed: ['docs'] });
const skipsBackend = (minute) => withJobs(minute, { passed: ['docs'], skipped: ['backend'] });
const getStatus = (...commands) => autoResolving.given(...commands).state.ticket.status;
const range = (from, length) => Array.from({ length }, (_, index) => from + index);

describe('a failed job', () => {
  it('stays red while it is skipped, and the ticket says so', () => {
    const { state, entries } = autoResolving
      .given(withJobs(0, {}, { commit: 'good' }), backendFails)
      .when(skipsBackend(2));
    expect(entries.map(({ turn }) => turn)).toEqual([undefined]);
    expect(state.ticket).toMatchObject({
      status: 'open',
      redWorkflows: [
        { redSince: at(1), lastGreenCommit: 'good', redJobs: ['backend'], note: 'backend has not run since it failed' },
      ],
    });
  });

  it('stays red, since the same time, after any number of such runs', () => {
    const { ticket, ci } = autoResolving.given(
      backendFails,
      ...range(2, 100).map((day) => skipsBackend(day * DAY)),
    ).state;
    expect(ticket).toMatchObject({ status: 'open', redSince: at(1) });
    expect(ci.workflows[0].runs.length).toBeLessThan(15);
  });

  it.each([
    ['passes', withJobs(3, { passed: ['backend'], skipped: ['docs'] })],
    ['no longer exists', withJobs(3, { passed: ['docs'] })],
    ['may have passed, in a run whose jobs are unknown', pass(3)],
  ])('is cleared when it %s', (_, command) => {
    const { state, entries } = autoResolving.given(backendFails, skipsBackend(2)).when(command);
    expect(entries).toMatchObject([{ type: 'resolved', turn: 'fixed' }]);
    expect(state.ticket.episode.resolvedAt).toBe(at(3));
  });

  it('is not cleared when another job fails and then passes', () => {
    const docsFail = withJobs(2, { failed: ['docs'], skipped: ['backend'] });
    expect(autoResolving.given(backendFails, docsFail, skipsBackend(3)).state.ticket.redWorkflows).toMatchObject([
      { redJobs: ['backend'] },
    ]);
  });

  it.each([
    ['test (20, linux)', 'test'],
    ['test on linux', 'test on ${{ matrix.os }}'],
    ['test on linux', 'test on matrix.os'],
    ['checks / unit', 'checks'],
  ])('called %s stays red when GitHub skips it as %s', (failed, skipped) => {
    expect(getStatus(withJobs(1, { failed: [failed] }), withJobs(2, { skipped: [skipped] }))).toBe('open');
    expect(getStatus(withJobs(1, { failed: [failed] }), withJobs(2, { skipped: [skipped], passed: [failed] }))).toBe(
      'done',
    );
  });

  it('opens a ticket when it arrives after a newer pass that skipped it', () => {
    expect(getStatus(skipsBackend(2), backendFails)).toBe('open');
  });

  it('that was resolved by hand does not keep the next episode red, but still closes the gate', () => {
    const docsFail = withJobs(3, { failed: ['docs'], skipped: ['backend'] });
    const { state, entries } = autoResolving
      .given(backendFails, edit(2, { status: 'done' }), docsFail)
      .when(skipsBackend(4));
    expect(entries).toMatchObject([{ type: 'resolved', unfixed: { reason: 'resolvedEarlier' } }]);
    expect(getFailingWorkflows(state)).toMatchObject([{ redJobs: ['backend'] }]);
  });

  it('stays red among hundreds of jobs, within the size of an item', () => {
    const names = (prefix) => range(0, 250).map((index) => `${prefix} number ${index} (linux, 20)`);
    const runs = range(1, 15).map((minute) => withJobs(minute, { failed: names('test'), skipped: names('deploy') }));
    const { ticket, ci } = autoResolving.given(
      ...runs,
      withJobs(20, { passed: names('test').slice(1), skipped: names('test').slice(0, 1) }),
    ).state;
    expect(ticket.redWorkflows).toMatchObject([{ redSince: at(1), redJobs: [names('test')[0]] }]);
    expect(JSON.stringify(ci).length).toBeLessThan(125_000);
  });

  it('is not flaky because a run on the same commit skipped it', () => {
    const commit = { commit: 'abc' };
    const failed = autoResolving.given(withJobs(1, { failed: ['backend'] }, commit));
    expect(failed.when(withJobs(2, { skipped: ['backend'] }, commit)).events[0].flakyWorkflow).toBeUndefined();
    expect(failed.when(withJobs(2, { passed: ['backend'] }, commit)).events[0].flakyWorkflow).toBeDefined();
  });

  it('is cleared by any pass without trackJobs, also if that is turned off later', () => {
    const fields = { autoResolve: true, trackJobs: false };
    expect(withPolicy(fields).given(backendFails, skipsBackend(2)).state.ticket.status).toBe('done');
    expect(autoResolving.given(backendFails, skipsBackend(2)).whenPolicyBecomes(3, fields).state.ticket.status).toBe(
      'done',
    );
  });
});

describe('a job that a list of only some jobs leaves out', () => {
  const partial = (minute, jobs) => withJobs(minute, { ...jobs, isComplete: false });
  const without = (days, jobs) => days.map((day) => partial(day * DAY, { passed: ['docs'], ...jobs }));
  const failed = partial(0, { failed: ['backend'] });

  it.each([
    ['stays red after many runs within 35 days', without(range(1, 34)), 'open'],
    ['stays red after 9 runs in a year', without(range(1, 9).map((month) => 40 * month)), 'open'],
    ['stays red for as long as it is listed as skipped', without(range(1, 60), { skipped: ['backend'] }), 'open'],
    ['counts as removed after 10 runs and 35 days', without(range(26, 10)), 'done'],
    ['stays removed', [...without(range(26, 10)), ...without(range(40, 20), { skipped: ['backend'] })], 'done'],
  ])('%s', (_, runs, status) => {
    expect(getStatus(failed, ...runs)).toBe(status);
  });

  it('announces a failure of a run that has none of the red jobs', () => {
    const getTurn = (jobs) => autoResolving.given(failed).when(partial(1, jobs)).entries[0].turn;
    expect([getTurn({ failed: ['audit'] }), getTurn({ failed: ['audit', 'backend'] })]).toEqual(['broke', undefined]);
  });
});

describe('reports from inside one run', () => {
  it.each([
    ['two jobs', fromJob(1, 7, 'linux', 'failure'), fromJob(2, 7, 'windows', 'success')],
    ['two legs with one name', fromJob(1, 7, 'test', 'failure'), fromJob(2, 7, 'test', 'success')],
    [
      'two unnamed jobs on GitLab',
      ...[failure, pass].map((run, index) => run(index, { source: 'gitlab-ci', runId: '7', runNumber: 7 })),
    ],
    ['two legs with no name', failure(1, { runId: '7', runNumber: 7 }), pass(2, { runId: '7', runNumber: 7 })],
  ])('from %s are red in either order, and not flaky', (_, ...commands) => {
    for (const order of [commands, commands.toReversed()]) {
      expect(autoResolving.given(...order).state.ticket).toMatchObject({
        status: 'open',
        redWorkflows: [{ isFlaky: false }],
      });
    }
  });

  it('are cleared by a later attempt or run of the failed job alone', () => {
    const failed = fromJob(1, 7, 'linux', 'failure');
    expect(getStatus(failed, fromJob(2, 7, 'linux', 'success', { runAttempt: 2 }))).toBe('done');
    expect(getStatus(failed, fromJob(2, 8, 'linux', 'success'))).toBe('done');
    expect(getStatus(failed, fromJob(2, 8, 'windows', 'success'))).toBe('open');
  });

  it('are cleared by a retry of the job on GitLab, which has no attempts', () => {
    const source = { source: 'gitlab-ci' };
    expect(getStatus(fromJob(1, 7, 'test', 'failure', source), fromJob(2, 7, 'test', 'success', source))).toBe('done');
  });

  it("give way to the host's verdict on the whole run", () => {
    expect(getStatus(fromJob(1, 7, 'optional', 'failure'), pass(2, { runId: '7', runNumber: 7, via: 'watch' }))).toBe(
      'done',
    );
  });

  it('keep every red job of a large matrix', () => {
    const legs = (number, status, length) =>
      range(0, length).map((leg) => fromJob(100 * number + leg, number, `leg ${leg}`, status));
    const { ticket } = autoResolving.given(...legs(1, 'failure', 80), ...legs(2, 'success', 79)).state;
    expect(ticket.redWorkflows).toMatchObject([{ redJobs: ['leg 79'] }]);
  });
});

describe('a plain pass on another branch', () => {
  it('does not clear the default branch, however many there are', () => {
    const onMain = failure(1, { branch: 'main' });
    expect(getStatus(onMain, ...range(2, 20).map((minute) => pass(minute, { branch: 'fix' })))).toBe('open');
    expect(
      getStatus(onMain, pass(2, { branch: 'main' }), ...range(3, 20).map((minute) => pass(minute, { branch: 'fix' }))),
    ).toBe('done');
  });

  it('does not clear another long-lived branch', () => {
    expect(getStatus(failure(1, { branch: 'develop' }), pass(2, { branch: 'fix' }))).toBe('open');
  });

  it('is not needed to clear a failure on that branch', () => {
    expect(getStatus(failure(1, { branch: 'fix' }), pass(2, { branch: 'main' }))).toBe('done');
  });
});

describe.each([
  ['lists every job', true],
  ['leaves out jobs', false],
])('a host that %s', (_, isComplete) => {
  const JOBS = ['api', 'web', 'docs', 'deploy'];
  const result = fc.constantFrom('failed', 'passed', 'skipped', 'skipped', 'absent');
  const run = fc.oneof(
    fc.tuple(...JOBS.map(() => result)),
    fc.tuple(...JOBS.map(() => fc.constantFrom('passed', 'skipped', 'skipped', 'skipped'))),
  );
  const inAnyOrder = (maxLength) =>
    fc
      .array(run, { minLength: 1, maxLength, size: 'max' })
      .chain((runs) => fc.tuple(fc.constant(runs), fc.shuffledSubarray([...runs.keys()], { minLength: runs.length })));

  function applyInOrder(runs, order) {
    const commands = order.map((index) => {
      const having = (wanted) => JOBS.filter((_, job) => runs[index][job] === wanted);
      return withJobs(index, {
        failed: having('failed'),
        passed: having('passed'),
        skipped: having('skipped'),
        isComplete,
      });
    });
    return autoResolving.given(...commands).state.ticket;
  }

  function getExpected(runs) {
    const red = new Set();
    let redSince;
    for (const [index, results] of runs.entries()) {
      for (const [job, outcome] of results.entries()) {
        if (outcome === 'failed') red.add(JOBS[job]);
        else if (outcome === 'passed' || (outcome === 'absent' && isComplete)) red.delete(JOBS[job]);
      }
      redSince = red.size > 0 ? (redSince ?? at(index)) : undefined;
    }
    return {
      redJobs: [...red].sort(),
      redSince,
      failures: runs.filter((results) => results.includes('failed')).length,
    };
  }

  it('gives the same status, count and red jobs in any order of arrival', () => {
    const property = fc.property(inAnyOrder(40), ([runs, order]) => {
      const ticket = applyInOrder(runs, order);
      const { redJobs, failures } = getExpected(runs);
      expect([ticket?.status === 'open', ticket?.redWorkflows[0]?.redJobs ?? [], ticket?.occurrenceCount ?? 0]).toEqual(
        [redJobs.length > 0, redJobs, failures],
      );
    });
    fc.assert(property, { seed: 20_261_229, numRuns: 150 });
  });

  it('gives the same start of the streak for up to 10 runs in any order, and for any number in order', () => {
    const property = fc.property(inAnyOrder(10), inAnyOrder(40), ([few, order], [many]) => {
      expect(applyInOrder(few, order)?.redSince ?? undefined).toBe(getExpected(few).redSince);
      expect(applyInOrder(many, [...many.keys()])?.redSince ?? undefined).toBe(getExpected(many).redSince);
    });
    fc.assert(property, { seed: 20_261_230, numRuns: 100 });
  });
});
