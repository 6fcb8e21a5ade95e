import { describe, expect, it } from 'vitest';
import { range } from 'es-toolkit';
import { failure, fromJob, given, pass, Scenario } from '../../testing/scenario';
import { limitWorkflows } from '../ticket/workflow-limits';
import { presentResults } from './run-results';

const getRuns = ({ state }) => presentResults(state.ci.workflows[0]);
const describeRuns = (scenario) => getRuns(scenario).map(({ label, status }) => `${label} ${status}`);

describe("a workflow's recent runs", () => {
  it('are the last 20 without gaps, whatever order they arrived in', () => {
    const runs = range(1, 31).map((minute) => (minute % 7 === 0 ? failure(minute) : pass(minute)));
    const expected = range(30, 10, -1).map((minute) => `${minute} ${minute % 7 === 0 ? 'failure' : 'success'}`);
    expect(describeRuns(given(...runs))).toEqual(expected);
    expect(describeRuns(given(...runs.toReversed()))).toEqual(expected);
  });

  it('show a run once, and as failed, if one of its jobs reported a failure', () => {
    const jobs = [fromJob(1, 9, 'docs', 'success'), fromJob(2, 9, 'backend', 'failure')];
    expect(describeRuns(given(...jobs))).toEqual(['9 failure']);
    expect(describeRuns(given(...jobs.toReversed()))).toEqual(['9 failure']);
    const part = { ...fromJob(3, 9, 'web', 'failure'), type: 'recordRunPart' };
    expect(describeRuns(given(...jobs, part))).toEqual(['9 failure']);
  });

  it('show each attempt', () => {
    const runs = getRuns(given(failure(1), pass(2, { runId: '1', runNumber: 1, runAttempt: 2 })));
    expect(runs).toMatchObject([
      { label: '1', runAttempt: 2, status: 'success' },
      { label: '1', runAttempt: 1, status: 'failure' },
    ]);
  });

  it('keep the links of the last five failures', () => {
    const runs = getRuns(
      given(...range(1, 8).map((minute) => failure(minute, { runUrl: `https://ci.example/${minute}` }))),
    );
    expect(runs.map(({ runUrl }) => runUrl?.at(-1))).toEqual(['7', '6', '5', '4', '3', undefined, undefined]);
  });

  it('start from the latest run in data that has none', () => {
    const { state } = given(failure(1), pass(2));
    const workflows = state.ci.workflows.map((workflow) => ({ ...workflow, results: undefined }));
    const older = new Scenario({ ...state, ci: { ...state.ci, workflows } });
    expect(describeRuns(older.given(pass(3)))).toEqual(['3 success', '2 success']);
  });

  it('make room before any workflow is dropped', () => {
    const [workflow] = given(
      ...range(1, 21).map((minute) => pass(minute, { runNumber: undefined, runId: 'x'.repeat(60) + minute })),
    ).state.ci.workflows;
    const workflows = range(190).map((index) => ({ ...workflow, workflowName: `CI ${index}` }));
    const limited = limitWorkflows({ workflows, missedRuns: [] });
    expect([limited.length, limited[0].results, limited.at(-1).results.length]).toEqual([190, undefined, 20]);
  });
});
