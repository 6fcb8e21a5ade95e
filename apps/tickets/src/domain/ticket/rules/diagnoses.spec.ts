import { getRedFailure, getFailureId } from '@crowsnest/contracts';
import { describe, expect, it } from 'vitest';
import { at, failure, given, pass, runAt, withJobs } from '../../../testing/scenario';
import { MAX_WAITING_DIAGNOSES } from './diagnoses';

const diagnose = (run, headline, fields) => ({
  type: 'recordDiagnosis',
  diagnosis: {
    id: getFailureId(run),
    sequence: 1,
    receivedAt: at(50),
    repo: run.repo,
    jobs: headline ? [{ job: null, headline, category: 'code' }] : [],
    note: null,
    ...fields,
  },
});
const getHeadline = (...commands) => given(...commands).state.ticket.diagnosis?.headline;

describe("a ticket's diagnosis", () => {
  it('changes neither its count nor its time, and only once', () => {
    const before = given(failure(1));
    const { state, entries } = before.when(diagnose(runAt(1), 'no space left'));
    const diagnosis = { id: getFailureId(runAt(1)), headline: 'no space left', category: 'code', causeId: null };
    const redWorkflows = [{ ...before.state.ticket.redWorkflows[0], diagnosis }];
    expect(state.ticket).toEqual({ ...before.state.ticket, version: 2, diagnosis, redWorkflows });
    expect(entries).toMatchObject([{ type: 'updated' }]);
    expect(before.given(diagnose(runAt(1), 'no space left')).when(diagnose(runAt(1), 'no space left')).events).toEqual(
      [],
    );
  });

  it('may arrive before its run', () => {
    expect(getHeadline(diagnose(runAt(1), 'first'), failure(1))).toBe('first');
    expect(getHeadline(failure(1), diagnose(runAt(2), 'second'))).toBeUndefined();
    expect(getHeadline(failure(1), diagnose(runAt(2), 'second'), failure(2))).toBe('second');
  });

  it('is only ever that of the latest failure', () => {
    expect(getHeadline(failure(1), diagnose(runAt(1), 'first'), failure(2))).toBeUndefined();
    expect(getHeadline(failure(1), diagnose(runAt(1), 'first'), failure(1, { runAttempt: 2 }))).toBeUndefined();
    expect(getHeadline(failure(2), diagnose(runAt(2), 'second'), diagnose(runAt(1), 'first'), failure(1))).toBe(
      'second',
    );
  });

  it('says why there is none, until a later event brings one', () => {
    const missing = diagnose(runAt(1), null, { note: 'The log is gone.' });
    expect(given(failure(1), missing).state.ticket).toMatchObject({
      diagnosis: null,
      diagnosisNote: 'The log is gone.',
    });
    const { ticket } = given(failure(1), missing, diagnose(runAt(1), 'found', { sequence: 2 }), missing).state;
    expect(ticket).toMatchObject({ diagnosis: { headline: 'found' }, diagnosisNote: null });
  });

  it('matches an upload that names no workflow, but not one that names another', () => {
    const jenkins = (workflowName) => runAt(1, { source: 'jenkins', workflowName });
    const failed = failure(1, jenkins('Build'));
    expect(getHeadline(failed, diagnose(jenkins('Deploy'), 'other'))).toBeUndefined();
    expect(getHeadline(failed, diagnose(jenkins(undefined), 'unnamed'))).toBe('unnamed');
    expect(getHeadline(failed, diagnose(jenkins('build'), 'named'), diagnose(jenkins(undefined), 'unnamed'))).toBe(
      'named',
    );
  });

  it('is not pushed out by diagnoses whose runs never come', () => {
    const others = Array.from({ length: 50 }, (_, index) => diagnose(runAt(100 + index), 'other'));
    const { state } = given(failure(1), diagnose(runAt(1), 'first'), ...others);
    expect([state.ticket.diagnosis.headline, state.ci.diagnoses.length]).toEqual(['first', MAX_WAITING_DIAGNOSES + 1]);
  });
});

describe("a red workflow's diagnosis", () => {
  const [deploy, lint] = ['Deploy', 'Lint'].map((name) => ({ workflowName: name, workflowId: name }));
  const getReason = (...commands) => getRedFailure(given(...commands).state.ticket).diagnosis?.headline;
  const bothRed = [failure(1, deploy), failure(2, lint), diagnose(runAt(2, lint), 'unused variable')];

  it("says why the ticket is red once the latest failure's workflow has passed", () => {
    const commands = [...bothRed, diagnose(runAt(1, deploy), 'no such image')];
    expect(getReason(...commands)).toBe('unused variable');
    expect(getReason(...commands, pass(3, lint))).toBe('no such image');
    expect(getReason(...bothRed, pass(3, lint))).toBeUndefined();
  });

  it("says why the ticket is red once the latest failure's job has passed", () => {
    const run = (minute, jobs) => withJobs(minute, jobs, { runUrl: `https://ci.example/${minute}` });
    const reason = getReason(
      run(1, { failed: ['backend'], passed: ['web'] }),
      diagnose(runAt(1), 'no database'),
      run(2, { failed: ['web'], skipped: ['backend'] }),
      diagnose(runAt(2), 'no browser'),
      run(3, { passed: ['web'], skipped: ['backend'] }),
    );
    expect(reason).toBe('no database');
  });

  it('is never that of a job of the same run that has passed since', () => {
    const [web, backend] = ['web', 'backend'].map((job) => ({ job, headline: `${job} broke`, category: 'code' }));
    const getReasonFrom = (jobs) =>
      getReason(
        withJobs(1, { failed: ['web', 'backend'] }),
        diagnose(runAt(1), null, { jobs }),
        withJobs(2, { passed: ['web'], skipped: ['backend'] }),
      );
    expect([getReasonFrom([web, backend]), getReasonFrom([web])]).toEqual(['backend broke', undefined]);
  });

  it('is found under the name that the repository had', () => {
    expect(getReason(failure(1), diagnose(runAt(1, { repo: 'acme/old' }), 'no such image'))).toBe('no such image');
  });

  it('is kept for as long as the workflow is red', () => {
    const later = Array.from({ length: 50 }, (_, index) =>
      diagnose(runAt(100 + index), 'other', { receivedAt: at(5000) }),
    );
    const first = diagnose(runAt(1, deploy), 'no such image');
    expect(getReason(first, ...bothRed, ...later, pass(3, lint))).toBe('no such image');
  });
});
