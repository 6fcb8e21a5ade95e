import { describe, expect, it } from 'vitest';
import { withCiFields } from './ci-environment';

const actions = {
  GITHUB_ACTIONS: 'true',
  GITHUB_SERVER_URL: 'https://github.com',
  GITHUB_REPOSITORY: 'acme/api',
  GITHUB_REPOSITORY_ID: '7',
  GITHUB_WORKFLOW: 'CI',
  GITHUB_RUN_ID: '9120',
  GITHUB_RUN_ATTEMPT: '2',
  GITHUB_RUN_NUMBER: '311',
  GITHUB_HEAD_REF: '',
  GITHUB_REF_NAME: 'main',
  GITHUB_SHA: '4f2a9c1',
  GITHUB_JOB: 'test',
};

describe('withCiFields', () => {
  it('fills in a run of GitHub Actions', () => {
    expect(withCiFields({ status: 'failure', repo: undefined }, actions)).toEqual({
      status: 'failure',
      repo: 'acme/api',
      repoId: '7',
      repoHost: 'github.com',
      source: 'github-actions',
      workflowName: 'CI',
      runId: '9120',
      runAttempt: '2',
      runNumber: '311',
      runUrl: 'https://github.com/acme/api/actions/runs/9120',
      branch: 'main',
      commit: '4f2a9c1',
      job: 'test',
    });
  });

  it.each([
    ['gitea-actions', { GITEA_ACTIONS: 'true' }],
    ['forgejo-actions', { GITEA_ACTIONS: 'true', FORGEJO_ACTIONS: 'true' }],
  ])("fills in a run of %s, whose runner sets GitHub's variables too", (source, own) => {
    expect(withCiFields({}, { ...actions, GITHUB_SERVER_URL: 'https://git.example/', ...own })).toMatchObject({
      source,
      repoHost: 'git.example',
      runId: '9120',
      runUrl: 'https://git.example/acme/api/actions/runs/311',
    });
  });

  it('fills in a pipeline of GitLab CI', () => {
    const pipeline = {
      GITLAB_CI: 'true',
      CI_PROJECT_PATH: 'group/sub/api',
      CI_PROJECT_ID: '7',
      CI_SERVER_HOST: 'git.example',
      CI_PIPELINE_ID: '500',
      CI_PIPELINE_IID: '12',
      CI_PIPELINE_SOURCE: 'schedule',
      CI_COMMIT_REF_NAME: 'main',
      CI_JOB_NAME: 'test 1/3',
      CI_JOB_ID: '77',
    };
    expect(withCiFields({ status: 'failed' }, pipeline)).toMatchObject({
      repo: 'group/sub/api',
      repoHost: 'git.example',
      source: 'gitlab-ci',
      workflowId: 'main (schedule)',
      runId: '500',
      runNumber: '12',
      job: 'test 1/3',
      id: '77',
    });
  });

  it("does not use the job's repository id for another repository", () => {
    expect(withCiFields({ repo: 'acme/web' }, actions)).not.toHaveProperty('repoId');
    expect(withCiFields({ repo: 'ACME/api' }, actions)).toHaveProperty('repoId', '7');
  });

  it("does not use the job's link and number for another run", () => {
    const event = withCiFields({ runId: '1' }, actions);
    expect([event.runId, event.runUrl, event.runNumber]).toEqual(['1', undefined, undefined]);
  });

  it('takes a blank flag as absent', () => {
    expect(withCiFields({ runId: '', branch: ' ' }, actions)).toEqual(withCiFields({}, actions));
  });

  it('adds nothing outside CI', () => {
    expect(withCiFields({ status: 'failure' }, { GITHUB_REPOSITORY: 'acme/api' })).toEqual({ status: 'failure' });
  });
});
