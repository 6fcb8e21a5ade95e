import { getCauseIds, getFailureId, isExplainedByCauses } from '@crowsnest/contracts';
import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { at, edit, failure, fromJob, given, pass, REPO, runAt, Scenario, withJobs } from '../../../testing/scenario';
import { countEvents } from '../../statistics/count-events';

const SIGNATURE = 'package:left-pad@1.3.0';
const CAUSE = { id: 'cause-1', signature: SIGNATURE };

function diagnose(minute, signature, { category = 'code', job = null, sequence = 1, ...run } = {}) {
  const jobs = [{ job, headline: `failure ${minute}`, category, signature }];
  const diagnosis = {
    id: getFailureId(runAt(minute, run)),
    sequence,
    receivedAt: at(50),
    repo: REPO,
    jobs,
    note: null,
  };
  return { type: 'recordDiagnosis', diagnosis };
}
function link(minute, sequence = 1) {
  const times = { firstFailedAt: at(minute), lastFailedAt: at(minute) };
  return { type: 'recordCause', link: { causeId: CAUSE.id, signature: SIGNATURE, sequence, ...times }, now: at(50) };
}
const IN_CAUSE = [failure(1), diagnose(1, SIGNATURE), link(1)];
const getTicket = (...commands) => given(...commands).state.ticket;
const getStatus = (...commands) => getTicket(...IN_CAUSE, ...commands).signatures[0].status;
const inAnyOrder = (commands, check) =>
  fc.assert(fc.property(fc.shuffledSubarray(commands, { minLength: commands.length }), check), {
    seed: 17,
    numRuns: 100,
  });

describe('a ticket in a cause', () => {
  it('shows the cause, whatever arrives first', () => {
    inAnyOrder(IN_CAUSE, (commands) => {
      const ticket = getTicket(...commands);
      expect(ticket).toMatchObject({ diagnosis: { causeId: CAUSE.id }, redWorkflows: [{ causeId: CAUSE.id }] });
      expect(ticket.signatures).toMatchObject([{ status: 'red', causeId: CAUSE.id, runs: [{ runId: '1' }] }]);
    });
    inAnyOrder([...IN_CAUSE, pass(2)], (commands) => {
      expect(getTicket(...commands).signatures).toMatchObject([
        { status: 'recovered', causeId: CAUSE.id, endedAt: at(2), runs: [] },
      ]);
    });
  });

  it('stays in it while a newer failure has no diagnosis, and leaves it for another reason', () => {
    expect(getTicket(...IN_CAUSE, failure(2)).signatures).toMatchObject([{ status: 'red', runs: [{ runId: '2' }] }]);
    expect(getStatus(failure(2), diagnose(2, undefined))).toBe('other');
    expect(getCauseIds(getTicket(...IN_CAUSE, failure(2), diagnose(2, undefined)))).toEqual([]);
  });

  it('has recovered only after a pass', () => {
    expect(getStatus(edit(2, { status: 'done' }))).toBe('resolved');
    expect(getStatus(edit(2, { status: 'done' }), edit(3, { status: 'open' }))).toBe('red');
    expect(getStatus(pass(2, { workflowName: 'Docs' }))).toBe('red');
    expect(given(...IN_CAUSE).whenPolicyBecomes(2, { ignoreWorkflows: ['CI'] }).state.ticket.signatures).toMatchObject([
      { status: 'resolved' },
    ]);
  });

  it('has not recovered if the passing run skipped the failed job', () => {
    const red = [withJobs(1, { failed: ['build'] }), diagnose(1, SIGNATURE, { job: 'build' }), link(1)];
    expect(getTicket(...red, withJobs(2, { skipped: ['build'] })).signatures).toMatchObject([{ status: 'red' }]);
    expect(getTicket(...red, withJobs(2, { passed: ['build'], failed: ['test'] })).signatures).toMatchObject([
      { status: 'other' },
    ]);
  });

  it('has not recovered while another workflow that failed for it was only resolved', () => {
    const deploy = { workflowName: 'Deploy' };
    expect(getStatus(failure(0, deploy), diagnose(0, SIGNATURE, deploy), edit(2, { status: 'done' }), pass(3))).toBe(
      'resolved',
    );
  });

  it('stays in it while only another job fails for another reason', () => {
    const red = [fromJob(1, 1, 'linux', 'failure'), diagnose(1, SIGNATURE, { job: 'linux' }), link(1)];
    const lint = [fromJob(2, 2, 'lint', 'failure'), diagnose(2, undefined, { job: 'lint' })];
    const [withLint, after] = [
      getTicket(...red, ...lint),
      getTicket(...red, ...lint, fromJob(3, 3, 'lint', 'success')),
    ];
    for (const { signatures } of [withLint, after])
      expect(signatures).toMatchObject([{ status: 'red', runs: [{ runId: '1' }] }]);
    expect([withLint, after].map(isExplainedByCauses)).toEqual([false, true]);
  });

  it("is removed if another job's log shows a fault in the code, even before it knows its cause", () => {
    const both = diagnose(1, undefined, { job: 'test', sequence: 2 });
    both.diagnosis.jobs.push(diagnose(1, SIGNATURE).diagnosis.jobs[0]);
    expect(getTicket(failure(1), diagnose(1, SIGNATURE), both, link(1)).signatures).toMatchObject([
      { status: 'removed', causeId: CAUSE.id },
    ]);
  });

  it('reports its recovery even if the diagnosed failure is no longer kept', () => {
    expect(getStatus(failure(2), failure(3), failure(4), pass(5))).toBe('recovered');
  });

  it('is not in it with the same signature after a recovery', () => {
    expect(getTicket(...IN_CAUSE, pass(2), failure(3), diagnose(3, SIGNATURE)).signatures).toMatchObject([
      { status: 'red', causeId: null, firstFailedAt: at(3) },
    ]);
  });

  it('is removed if a better diagnosis of the same failure has another reason', () => {
    expect(getStatus(diagnose(1, undefined, { sequence: 2 }))).toBe('removed');
  });

  it('is not fully explained if another workflow is red too', () => {
    const ticket = getTicket(...IN_CAUSE, failure(2, { workflowName: 'Deploy' }));
    expect([getCauseIds(ticket), isExplainedByCauses(ticket)]).toEqual([[CAUSE.id], false]);
  });
});

describe("a person's move of a ticket", () => {
  it('takes it out until it passes, even if it fails for the same reason again', () => {
    const out = [edit(2, { moveTo: null }), failure(3), diagnose(3, SIGNATURE), failure(4), failure(5)];
    expect([getStatus(...out), getStatus(...out, pass(6))]).toEqual(['removed', 'removed']);
    expect(getStatus(...out, pass(6), failure(7), diagnose(7, SIGNATURE))).toBe('red');
    expect(getStatus(...out, edit(6, { moveTo: CAUSE }))).toBe('red');
  });

  it('puts in a ticket that has no log, and records who did', () => {
    const { state, entries } = given(failure(1)).when(edit(2, { moveTo: CAUSE }));
    expect(entries).toMatchObject([{ actor: 'mona', causeId: CAUSE.id }]);
    expect(isExplainedByCauses(state.ticket)).toBe(true);
    expect(new Scenario(state).when(edit(3, { moveTo: CAUSE })).events).toEqual([]);
    expect(new Scenario(state).when(pass(3)).state.ticket.signatures).toMatchObject([
      { status: 'recovered', causeId: CAUSE.id },
    ]);
  });

  it('puts it in only until it clearly fails for something else', () => {
    const moved = [failure(1), edit(2, { moveTo: CAUSE }), failure(3)];
    expect(getTicket(...moved, diagnose(3, undefined, { category: 'unknown' })).signatures).toMatchObject([
      { status: 'red' },
    ]);
    expect(getTicket(...moved, diagnose(3, undefined)).signatures).toMatchObject([{ status: 'other' }]);
  });

  it('is refused for a ticket that is not red', () => {
    expect(() => given(failure(1), pass(2)).when(edit(3, { moveTo: CAUSE }))).toThrow(/still red/);
  });
});

describe('a failure that passes on a re-run', () => {
  const rerun = (minute) => pass(minute + 1, { runId: String(minute), runNumber: minute, runAttempt: 2 });
  /** Returns the workflow's number of flakes, and that in the statistics. */
  function countFlakes(commands) {
    let scenario = given();
    const events = commands.flatMap((command) => {
      const result = scenario.when(command);
      scenario = new Scenario(result.state);
      return result.events;
    });
    const [{ flakes = {} }] = Object.values(countEvents(events, { repoName: REPO, now: at(60) }).added);
    return [scenario.state.ci.workflows[0].flakes?.count ?? 0, Object.values(flakes)[0] ?? 0];
  }

  it.each([
    ['is a flake if its code failed', [diagnose(1, SIGNATURE)], 1],
    ['is none if it belongs to a cause', [diagnose(1, SIGNATURE), link(1)], 0],
    ['is none if it is classed as infrastructure', [diagnose(1, undefined, { category: 'infrastructure' })], 0],
    [
      'is one if that class turns out to be wrong',
      [diagnose(1, undefined, { category: 'infrastructure' }), diagnose(1, undefined, { sequence: 2 })],
      1,
    ],
  ])('%s, in any order', (_, findings, count) => {
    inAnyOrder([failure(1), rerun(1), ...findings], (commands) => {
      expect(countFlakes(commands)).toEqual([count, count]);
    });
  });

  it('leaves an earlier flake as it was when it is taken back', () => {
    const commands = [
      failure(1),
      rerun(1),
      failure(10),
      rerun(10),
      diagnose(10, undefined, { category: 'infrastructure' }),
    ];
    expect(given(...commands).state.ci.workflows[0].flakes).toMatchObject({ count: 1, lastAt: at(2) });
  });
});
