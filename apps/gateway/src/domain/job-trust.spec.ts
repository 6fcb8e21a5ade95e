import { assertOwnersAreNamed } from '@crowsnest/contracts';
import { describe, expect, it } from 'vitest';
import { toJobCaller } from './job-trust';

const GITHUB = { issuer: 'https://token.actions.githubusercontent.com', kind: 'github-actions' };
const GITLAB = { issuer: 'https://git.example/gitlab', kind: 'gitlab-ci' };
const entry = (fields) => ({ id: 'a', repos: ['acme/*'], defaultBranch: null, protectedOnly: false, ...fields });

const githubClaims = {
  repository: 'acme/api',
  repository_id: '74',
  workflow: 'CI',
  run_id: '900',
  run_number: '10',
  run_attempt: '2',
  event_name: 'push',
  ref: 'refs/heads/main',
  sha: 'abc',
};
const gitlabClaims = {
  project_path: 'acme/sub/api',
  project_id: '20',
  pipeline_id: '574',
  pipeline_source: 'push',
  job_id: '302',
  ref: 'main',
  ref_type: 'branch',
  ref_protected: 'true',
  sha: 'abc',
};
const onGithub = (claims, fields) =>
  toJobCaller([entry({ ...GITHUB, ...fields })], { ...githubClaims, ...claims }, ['release/*']).job;
const onGitlab = (claims, fields) =>
  toJobCaller([entry({ ...GITLAB, ...fields })], { ...gitlabClaims, ...claims }, ['release/*']).job;

describe('a GitHub job', () => {
  it('is described by its claims', () => {
    expect(onGithub()).toEqual({
      repoPattern: 'acme/*',
      run: {
        source: 'github-actions',
        repo: 'acme/api',
        repoId: '74',
        repoHost: 'github.com',
        workflowName: 'CI',
        runId: '900',
        runNumber: 10,
        runAttempt: 2,
        runUrl: 'https://github.com/acme/api/actions/runs/900',
        branch: 'main',
        commit: 'abc',
      },
    });
  });

  it.each([
    ['https://token.actions.githubusercontent.com/acme-inc', 'github.com'],
    ['https://git.example/_services/token', 'git.example'],
    ['https://token.actions.acme.ghe.com', 'acme.ghe.com'],
    ['https://tokens.example', undefined],
  ])('from %s is on the host %s', (issuer, host) => {
    expect(onGithub({}, { issuer }).run.repoHost).toBe(host);
  });

  it.each(['pull_request', 'pull_request_target', 'workflow_run', 'issue_comment', 'merge_group', 'dynamic'])(
    'does not count for the event %s, even on main',
    (event_name) => expect(onGithub({ event_name }).ignored).toContain(event_name),
  );

  it.each([
    ['refs/tags/main', 'not a branch'],
    ['refs/pull/4/merge', 'not a branch'],
    ['refs/heads/feature/main', 'is not main or master'],
    ['refs/heads/Main', 'is not main or master'],
    ['refs/heads/gh-readonly-queue/main/pr-4-abc', 'is not main or master'],
  ])('does not count on %s', (ref, reason) => expect(onGithub({ ref }).ignored).toContain(reason));

  it('has a separate workflow on a further branch that counts', () => {
    const { ignored, run } = onGithub({ ref: 'refs/heads/release/1' });
    expect([ignored, run.workflowName]).toEqual([undefined, 'CI@release/1']);
  });

  it('counts only on the default branch that the admin named', () => {
    expect(onGithub({ ref: 'refs/heads/trunk' }, { defaultBranch: 'trunk' }).ignored).toBeUndefined();
    expect(onGithub({}, { defaultBranch: 'trunk' }).ignored).toContain('main is not trunk');
  });

  it('counts only on a protected branch, if the admin asks for that', () => {
    expect(onGithub({ ref_protected: 'true' }, { protectedOnly: true }).ignored).toBeUndefined();
    expect(onGithub({ ref_protected: 'false' }, { protectedOnly: true }).ignored).toContain('not protected');
  });
});

describe('a GitLab job', () => {
  it('is described by its claims', () => {
    expect(onGitlab()).toEqual({
      repoPattern: 'acme/*',
      jobId: '302',
      run: {
        source: 'gitlab-ci',
        repo: 'acme/sub/api',
        repoId: '20',
        repoHost: 'git.example',
        workflowId: 'main (push)',
        workflowName: 'main (push)',
        runId: '574',
        runAttempt: 1,
        runUrl: 'https://git.example/gitlab/acme/sub/api/-/pipelines/574',
        branch: 'main',
        commit: 'abc',
      },
    });
  });

  it.each([
    [{ pipeline_source: 'merge_request_event' }, 'merge_request_event'],
    [{ pipeline_source: 'external_pull_request_event' }, 'external_pull_request_event'],
    [{ ref_type: 'tag' }, 'not a branch'],
    [{ ref_path: 'refs/merge-requests/4/head' }, 'not a branch'],
    [{ project_path: 'mona/api', job_project_path: 'acme/sub/api', pipeline_source: 'parent_pipeline' }, 'a fork'],
    [{ pipeline_source: 'parent_pipeline', ref_protected: 'false' }, 'child pipeline'],
    [{ ref: 'feature' }, 'is not main or master'],
  ])('does not count with %j', (claims, reason) => expect(onGitlab(claims).ignored).toContain(reason));

  it('counts in a child pipeline on a protected branch', () => {
    expect(onGitlab({ pipeline_source: 'parent_pipeline' }).ignored).toBeUndefined();
  });

  it("is refused if it runs in a stranger's project, whatever the source of the merge request", () => {
    expect(() => onGitlab({ job_project_path: 'mona/api' })).toThrow('not trusted for the repository mona/api');
  });
});

describe('the entries of one issuer', () => {
  it('apply by the most specific pattern, and then the newest', () => {
    const patterns = { exact: 'ACME/api', prefix: 'acme/a*', old: 'acme/*', new: 'acme/*' };
    const entries = Object.entries(patterns).map(([id, pattern]) => entry({ ...GITHUB, id, repos: [pattern] }));
    const findId = (repository) => toJobCaller(entries, { ...githubClaims, repository }, []).id;
    expect(['acme/api', 'acme/app', 'acme/web'].map(findId)).toEqual(['exact', 'prefix', 'new']);
  });

  it('name the claims that a token of another kind lacks', () => {
    expect(() => toJobCaller([entry(GITLAB)], githubClaims, [])).toThrow(/gitlab-ci job: project_path/);
  });

  it.each(['*', '*/api', 'acme*', 'acme*/api'])('may have the pattern %s only on a private server', (pattern) => {
    expect(() => assertOwnersAreNamed({ ...GITHUB, repos: ['acme/*', pattern] })).toThrow('name the owner in full');
    expect(() => assertOwnersAreNamed({ ...GITLAB, repos: [pattern] })).not.toThrow();
  });
});
