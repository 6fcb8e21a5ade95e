import { describe, expect, it } from 'vitest';
import { at, edit, failure, given, pass, REPO, Scenario } from '../../testing/scenario';
import { countEvents } from './count-events';

const DAY = 24 * 60;

function count(commands, now = at(100)) {
  let scenario = given();
  const events = commands.flatMap((command) => {
    const result = scenario.when(command);
    scenario = new Scenario(result.state);
    return result.events;
  });
  return countEvents(events, { repoName: REPO, now });
}

describe('countEvents', () => {
  it('counts runs, failures, episodes and recoveries', () => {
    expect(count([failure(1), failure(2), pass(11)]).added).toEqual({
      '2026-01-01': { runs: 3, failures: 2, episodes: 1, recoveries: { 600: 1 } },
    });
  });

  it('takes back the recovery of a resolution that is undone, and measures the real one from the first failure', () => {
    const undone = [failure(1), edit(3, { status: 'done' }), edit(4, { status: 'open' })];
    expect(count([...undone, pass(11)]).added['2026-01-01']).toMatchObject({
      episodes: 1,
      recoveries: { 120: 0, 600: 1 },
    });
  });

  it('keeps the recovery if a passing ticket is resolved and reopened', () => {
    const { added } = count([failure(1), pass(11), edit(12, { status: 'done' }), edit(13, { status: 'open' })]);
    expect(added['2026-01-01']).toEqual({ runs: 2, failures: 1, episodes: 1, recoveries: { 600: 1 } });
  });

  it.each([17, 59, 3 * 60, 23 * 60, 3 * DAY, 7 * DAY + 60, 12 * DAY, 100 * DAY])(
    'keeps a recovery of %i minutes exact',
    (minutes) => {
      const { added } = count([failure(0), pass(minutes)], at(minutes));
      expect(added[at(minutes).slice(0, 10)].recoveries).toEqual({ [60 * minutes]: 1 });
    },
  );

  it('measures a recovery from when the first workflow turned red, even if that one recovered earlier', () => {
    const deploy = { workflowName: 'Deploy' };
    const commands = [failure(1), failure(5, deploy), pass(6)];
    expect(count(commands).brokenSince).toBe(at(1));
    expect(count([...commands, pass(21, deploy)]).added['2026-01-01'].recoveries).toEqual({ 1200: 1 });
  });

  it('counts a flake under its repository and workflow', () => {
    const { added } = count([failure(1, { commit: 'abc' }), pass(2, { commit: 'abc' })]);
    expect(added['2026-01-01'].flakes).toEqual({ '["acme/api","github-actions","CI"]': 1 });
  });

  it('counts a run on its own day, a future run today, and a very old run not at all', () => {
    expect(Object.keys(count([pass(1), pass(9 * DAY)], at(2 * DAY)).added)).toEqual(['2026-01-01', '2026-01-03']);
    expect(count([pass(1)], at(1_000 * DAY)).added).toEqual({});
  });
});
