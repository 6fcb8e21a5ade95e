import { createClearTest, UNTRACKED_JOBS } from '@crowsnest/contracts';
import { describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { addFailure, clearJobs, hasRedJobBefore, NEW_WORKFLOW } from '../tracking/tracked-workflow';
import { cleanJobResults } from './job-results';

const getNames = (count, prefix) => range(count).map((index) => `${prefix} ${index}`);
const clean = (jobs) => cleanJobResults({ failed: [], passed: [], skipped: [], isComplete: true, ...jobs });

describe('a run with more jobs than are tracked', () => {
  it('still clears every job that it does not skip, if only passes were dropped', () => {
    const clears = createClearTest(clean({ passed: getNames(600, 'leg'), skipped: ['deploy'] }));
    expect([clears('leg 599'), clears('deploy')]).toEqual([true, false]);
  });

  it('clears no job that it does not list, if skipped jobs were dropped', () => {
    expect(createClearTest(clean({ skipped: getNames(600, 'leg') }))('leg 599')).toBe(false);
  });

  it('says that more have failed, and keeps the skipped ones', () => {
    const results = clean({ failed: getNames(600, 'leg'), skipped: ['deploy'] });
    expect(results).toMatchObject({ skipped: ['deploy'], isComplete: false, failed: { length: 499 } });
    expect(results.failed).toContain(UNTRACKED_JOBS);
    expect(clean(results)).toEqual(results);
  });

  it("does not stop the reading of passes' jobs while a forgotten job may be red", () => {
    const groups = range(3).map((group) => getNames(450, `group ${group}`));
    const rank = { number: 9, attempt: 1 };
    const failing = groups.reduce(
      (workflow, failed, index) =>
        addFailure(workflow, { id: '1', run_number: index + 1 }, clean({ failed, isComplete: false })),
      NEW_WORKFLOW,
    );
    const passed = clearJobs(failing, rank, clean({ skipped: [groups[0][0]] }));
    expect([hasRedJobBefore(passed, rank), hasRedJobBefore(clearJobs(passed, rank, clean({})), rank)]).toEqual([
      true,
      false,
    ]);
  });
});
