import { describe, expect, it } from 'vitest';
import { github } from './github';

function read(run, patterns = []) {
  const payload = {
    action: 'completed',
    repository: { id: 7, full_name: 'Acme/API', default_branch: 'main', html_url: 'https://ghe.example/Acme/API' },
    workflow: { name: 'CI' },
    workflow_run: {
      id: 9120,
      workflow_id: 3,
      run_number: 311,
      run_attempt: 2,
      name: 'CI for abc',
      display_title: 'Fix the build',
      event: 'push',
      conclusion: 'failure',
      head_branch: 'main',
      head_sha: '4f2a9c1',
      head_repository: { id: 7 },
      html_url: 'https://ghe.example/Acme/API/actions/runs/9120',
      updated_at: '2026-12-01T09:30:00Z',
      ...run,
    },
  };
  return github.read({ header: () => 'workflow_run', payload: () => payload, hints: {}, branchPatterns: patterns });
}

describe('a workflow_run delivery', () => {
  it('becomes a plain event', async () => {
    expect(await read({})).toEqual({
      repo: { name: 'Acme/API' },
      repoId: '7',
      repoHost: 'ghe.example',
      status: 'failure',
      source: 'github-actions',
      workflowId: '3',
      workflowName: 'CI',
      runId: '9120',
      runAttempt: 2,
      runNumber: 311,
      runUrl: 'https://ghe.example/Acme/API/actions/runs/9120',
      message: 'CI failed on main: Fix the build',
      branch: 'main',
      commit: '4f2a9c1',
      finishedAt: '2026-12-01T09:30:00.000Z',
    });
  });

  it.each([
    [{ conclusion: 'timed_out' }, 'failure'],
    [{ conclusion: 'startup_failure' }, 'failure'],
    [{ conclusion: 'success' }, 'success'],
    [{ event: 'schedule', head_branch: 'develop' }, 'failure'],
    [{ event: 'release', head_branch: 'v1.0.0' }, 'failure'],
    [{ head_branch: 'release/1.2' }, 'failure'],
  ])('counts %j', async (run, status) => {
    expect((await read(run, ['release/*'])).status).toBe(status);
  });

  it.each([
    [{ event: 'pull_request' }, 'pull request'],
    [{ event: 'pull_request_target' }, 'pull request'],
    [{ head_repository: { id: 8 } }, 'fork'],
    [{ event: 'merge_group' }, 'merge queue'],
    [{ event: 'dynamic' }, 'Dependabot'],
    [{ head_branch: 'feature' }, 'CROWSNEST_BRANCHES'],
    [{ head_branch: null }, 'no branch'],
    ...['cancelled', 'skipped', 'neutral', 'stale', 'action_required', null].map((conclusion) => [
      { conclusion },
      'no verdict',
    ]),
  ])('ignores %j', async (run, reason) => {
    expect(await read(run)).toEqual({ ignored: expect.stringContaining(reason), repo: 'Acme/API' });
  });

  it.each([
    [{ head_branch: 'release/1' }, '3@release/1'],
    [{ head_branch: 'release' }, '3@heads/release'],
    [{ event: 'release', head_branch: 'v1' }, '3@release'],
    [{ event: 'release', head_branch: 'v2' }, '3@release'],
    [{ event: 'schedule', head_branch: 'develop' }, '3@develop'],
    [{ event: 'schedule' }, '3'],
    [{ event: 'release', workflow_id: '3'.repeat(255) }, `${'3'.repeat(247)}@release`],
  ])('keeps the state of %j under %s', async (run, workflowId) => {
    expect(await read(run, ['release*'])).toMatchObject({ workflowId });
  });

  it('is refused, by field, where it cannot be read', () => {
    expect(() => read({ id: undefined })).toThrow('workflow_run.id must be an id');
  });
});
