import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  buildJunitReport,
  buildWebhookHeaders,
  buildWebhookPayload,
  Cleanup,
  createTempFolder,
  FakeIssuer,
  Installation,
  sendGithubWebhook,
  TestProcess,
  uniqueName,
} from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { AllServicesFixture, PUBLIC_URL } from './all-services-fixture';
import { WEBHOOK_SECRET } from './producer-settings';

const LOG = "src/cart.ts(41,7): error TS2322: Type 'string' is not assignable to type 'number'.\n";

const cleanup = new Cleanup();
let fixture, api, github, gitlab, repo;
beforeAll(async () => {
  ({ api } = fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'diagnosis'], {
    CROWSNEST_BRANCHES: 'release/*',
    CROWSNEST_GITHUB_WEBHOOK_SECRET: WEBHOOK_SECRET,
    CROWSNEST_GITLAB_WEBHOOK_SECRET: WEBHOOK_SECRET,
  }));
  [github, gitlab] = [await FakeIssuer.start(cleanup), await FakeIssuer.start(cleanup, 'gitlab-ci')];
  for (const { url, kind } of [github, gitlab])
    await api.post('/api/v1/trusted-issuers', { issuer: url, kind, repos: ['acme/*'] });
  await api.send('PUT', '/api/v1/policy', { autoResolve: true });
});
beforeEach(() => void (repo = `acme/${uniqueName('api')}`));
afterAll(() => cleanup.run());

const getRunClaims = (number) => ({ repository: repo, run_id: String(9000 + number), run_number: String(number) });
const githubJob = async (number, claims) =>
  api.as(await github.sign(PUBLIC_URL, { ...getRunClaims(number), ...claims }));
const gitlabJob = async (pipeline_id, claims) =>
  api.as(await gitlab.sign(PUBLIC_URL, { project_path: repo, pipeline_id, ...claims }));
const report = async (job, status, fields) => (await job).report({ repo, status, ...fields });
const getDiagnoses = () => api.all(`/api/v1/diagnoses?repo=${repo}`);

async function getTicket() {
  await api.waitUntilApplied(repo);
  return (await api.tickets(`repo=${repo}`))[0];
}

async function getState() {
  const ticket = await getTicket();
  return ticket && `${ticket.status} ${ticket.occurrenceCount}`;
}

async function getWorkflows() {
  await api.waitUntilApplied(repo);
  return (await api.all(`/api/v1/workflows?repo=${repo}`)).filter(({ source }) => source !== 'marker');
}

describe("a job's report", () => {
  it('takes the run from the token, whatever the body says', async () => {
    const forged = {
      source: 'jenkins',
      workflowName: 'Deploy',
      runId: '1',
      runAttempt: 9,
      runNumber: 999,
      branch: 'other',
      commit: 'forged',
    };
    const finishedAt = new Date(Date.now() + 3_600_000).toISOString();
    const job = githubJob(7, { run_attempt: '2', sha: 'abc' });
    expect((await report(job, 'failure', { ...forged, finishedAt })).body).toEqual({ accepted: 1, ignored: [] });
    const [workflow] = await getWorkflows();
    expect(workflow).toMatchObject({
      source: 'github-actions',
      workflowName: 'CI',
      runId: '9007',
      runAttempt: 2,
      runNumber: 7,
      branch: 'main',
      commit: 'abc',
    });
    expect(JSON.stringify(workflow)).not.toContain(finishedAt);
    await report(githubJob(8), 'success');
    expect(await getState()).toBe('done 1');
  });

  it('is refused as a whole if one entry names another repository', async () => {
    const { status, body } = await (
      await githubJob(1)
    ).report([
      { repo, status: 'failure' },
      { repo: 'acme/other', status: 'failure' },
    ]);
    expect([status, body.detail]).toEqual([403, expect.stringContaining('acme/other')]);
    expect(await getState()).toBeUndefined();
  });

  it('does not clear main from a feature branch, a tag or a pull request', async () => {
    await report(githubJob(1), 'failure');
    for (const claims of [
      { ref: 'refs/heads/feature' },
      { ref: 'refs/tags/main' },
      { event_name: 'pull_request_target' },
    ]) {
      const { body } = await report(githubJob(2, claims), 'success', { branch: 'main', defaultBranch: 'feature' });
      expect(body).toEqual({ accepted: 0, ignored: [{ reason: expect.any(String) }] });
    }
    expect(await getState()).toBe('open 1');
  });

  it.each([
    ['main', 'master'],
    ['master', 'main'],
    ['main', 'release/1'],
    ['release/1', 'main'],
  ])('leaves a failure on %s red after a pass on %s', async (failing, passing) => {
    const on = (number, branch) => githubJob(number, { ref: `refs/heads/${branch}` });
    await report(on(1, failing), 'failure');
    expect((await report(on(2, passing), 'success')).body.accepted).toBe(1);
    expect(await getState()).toBe('open 1');
    await report(on(3, failing), 'success');
    expect(await getState()).toBe('done 1');
  });

  it('stops being red once its branch is deleted', async () => {
    await report(githubJob(1, { ref: 'refs/heads/release/1' }), 'failure');
    expect(await getState()).toBe('open 1');
    const deletion = { ref: 'release/1', ref_type: 'branch', repository: { full_name: repo } };
    await sendGithubWebhook(api, WEBHOOK_SECRET, deletion, { 'x-github-event': 'delete' });
    expect(await getState()).toBe('done 1');
  });

  it("follows a rename by the token's repository id, and not by the body's", async () => {
    const former = repo;
    await report(githubJob(1, { repository_id: '41' }), 'failure');
    repo = `${former}-other`;
    await report(githubJob(2), 'success', { repoId: '41' });
    expect([await getState(), await api.tickets(`repo=${former}`)]).toMatchObject([undefined, [{ status: 'open' }]]);
    repo = `${former}-renamed`;
    await report(githubJob(3, { repository_id: '41' }), 'failure');
    expect(await getState()).toBe('open 2');
  });

  it("counts once with GitHub's webhook", async () => {
    const hosted = fixture.github.addRepo({ name: repo });
    const run = fixture.github.addRun(hosted, 'failure');
    await report(githubJob(run.number, { run_id: String(run.id), repository_id: String(hosted.id) }), 'failure');
    expect(
      (await sendGithubWebhook(api, WEBHOOK_SECRET, fixture.github.webhookPayload(hosted, run))).body.accepted,
    ).toBe(1);
    expect([await getState(), (await getWorkflows()).length]).toEqual(['open 1', 1]);
  });

  it("counts once with GitLab's webhook", async () => {
    await report(gitlabJob('70'), 'failure', { job: 'test' });
    const payload = buildWebhookPayload('gitlab', repo, { at: new Date().toISOString() });
    const headers = buildWebhookHeaders('gitlab', '', WEBHOOK_SECRET, new Date());
    expect((await api.as(undefined).post('/webhooks/gitlab', payload, headers)).body.accepted).toBe(1);
    expect([await getState(), (await getWorkflows()).length]).toEqual(['open 1', 1]);
  });

  it('from an older GitLab pipeline does not clear a newer one, but a retry does', async () => {
    await report(gitlabJob('100', { job_id: '1' }), 'failure', { job: 'test' });
    await report(gitlabJob('99', { job_id: '2' }), 'success', { job: 'test', runNumber: 999 });
    expect(await getState()).toBe('open 1');
    await report(gitlabJob('100', { job_id: '3' }), 'success', { job: 'test' });
    expect(await getState()).toBe('done 1');
  });
});

describe("a job's log and test report", () => {
  const upload = async (job, name = repo) => [
    await (await job).post(`/api/v1/logs?repo=${name}&runId=1&source=jenkins`, LOG),
    await (
      await job
    ).post(`/api/v1/test-reports?repo=${name}&runId=1&commit=forged`, buildJunitReport({ adds: 'expected 2' })),
  ];

  it("belong to the token's run", async () => {
    expect(await upload(githubJob(5, { run_attempt: '2', sha: 'abc' }))).toMatchObject([
      { status: 202 },
      { status: 202 },
    ]);
    expect(await getDiagnoses()).toMatchObject([{ source: 'github-actions', runId: '9005', runAttempt: 2 }]);
    expect(await api.all(`/api/v1/tests?repo=${repo}`)).toMatchObject([
      { workflowName: 'CI', firstFailedCommit: 'abc' },
    ]);
  });

  it('are refused for another repository, and not read on a feature branch', async () => {
    expect(await upload(githubJob(1), 'acme/other')).toMatchObject([{ status: 403 }, { status: 403 }]);
    const skipped = { status: 202, body: { headline: null, warnings: [expect.stringContaining('feature')] } };
    expect(await upload(githubJob(1, { ref: 'refs/heads/feature' }))).toMatchObject([skipped, skipped]);
    expect([await getDiagnoses(), await api.all(`/api/v1/tests?repo=${repo}`)]).toEqual([[], []]);
  });
});

describe('the command line', () => {
  const inActions = (settings) => ({
    GITHUB_ACTIONS: 'true',
    GITHUB_REPOSITORY: repo,
    CROWSNEST_URL: api.url,
    CROWSNEST_ADMIN_TOKEN: undefined,
    ...settings,
  });
  const run = (args, settings, input) => new Installation(cleanup).run(args, settings, input);

  it('fetches the token inside GitHub Actions', async () => {
    const settings = inActions({ ...github.getTokenRequestVariables(getRunClaims(3)), CROWSNEST_AUDIENCE: PUBLIC_URL });
    expect(await run(['report', 'failure', '--log', '-'], settings, LOG)).toMatchObject({ code: 0, stderr: '' });
    expect(await getWorkflows()).toMatchObject([{ status: 'failure', runId: '9003' }]);
    expect(await getDiagnoses()).toMatchObject([{ runId: '9003', headline: expect.stringContaining('TS2322') }]);
  });

  it('says why it has no token, or why its token is refused', async () => {
    const variables = github.getTokenRequestVariables(getRunClaims(1));
    for (const [settings, cause] of [
      [{}, 'id-token: write'],
      [{ ...variables, ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'wrong' }, 'from GitHub Actions: it answered 401'],
      [variables, `audience is "${api.url}"`],
    ]) {
      const { code, stderr } = await run(['report', 'failure'], inActions(settings));
      expect([code > 0, stderr]).toEqual([true, expect.stringContaining(cause)]);
    }
  });

  it('adds, edits, lists and removes an issuer', async () => {
    const issuers = (...args) => run(['issuers', ...args], { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: api.token });
    const added = await issuers(
      'add',
      'gitlab-ci',
      '--issuer',
      'git.example',
      '--repos',
      'a/*,b/*',
      '--default-branch',
      'trunk',
      '--protected-only',
    );
    expect(added.stdout).toContain(`The audience is ${PUBLIC_URL}.`);
    const edited = await issuers('edit', 'https://git.example', '--no-default-branch', '--json');
    expect(JSON.parse(edited.stdout)).toMatchObject({
      repos: ['a/*', 'b/*'],
      defaultBranch: null,
      protectedOnly: true,
    });
    expect((await issuers()).stdout).toMatch(/git\.example.*protected only/);
    expect((await issuers('remove', 'git.example')).code).toBe(0);
    expect(await api.all('/api/v1/trusted-issuers')).toHaveLength(2);
  });
});

describe('the integrations', () => {
  const HOSTILE = 'test "$(exit 1)" & `id` 100%';
  const runScript = (script, environment) =>
    new TestProcess(['bash', '-e', '-c', script], createTempFolder(cleanup), environment).finished;

  /** Runs the action's step as GitHub's runner does. */
  function runAction(inputs, environment) {
    const folder = resolve('integrations/github-action');
    const [step] = parse(readFileSync(join(folder, 'action.yml'), 'utf8')).runs.steps;
    const expand = (text) =>
      text.replace(/\$\{\{ inputs\.(\S+) }}/g, (_, name) => ({ url: api.url, ...inputs })[name] ?? '');
    return runScript(expand(step.run), {
      ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, expand(value)])),
      GITHUB_ACTION_PATH: folder,
      GITHUB_REPOSITORY: repo,
      GITHUB_RUN_ID: '9001',
      GITHUB_JOB: 'test',
      ...environment,
    });
  }

  it('report from GitHub Actions, with files, and keep inputs as text', async () => {
    const [log, junit] = ['build log.txt', 'junit.xml'].map((name) => join(createTempFolder(cleanup), name));
    writeFileSync(log, LOG);
    writeFileSync(junit, buildJunitReport({ adds: 'expected 2' }));
    const inputs = {
      audience: PUBLIC_URL,
      status: 'failure',
      job: HOSTILE,
      message: HOSTILE,
      log,
      'test-report': junit,
    };
    expect(await runAction(inputs, github.getTokenRequestVariables(getRunClaims(1)))).toMatchObject({
      code: 0,
      stderr: '',
    });
    expect(await getTicket()).toMatchObject({ redWorkflows: [{ redJobs: [HOSTILE] }] });
    expect(await getDiagnoses()).toMatchObject([{ job: HOSTILE, failedTests: [expect.stringContaining('adds')] }]);
  });

  it('report from GitHub Actions even if a file is missing', async () => {
    const inputs = { audience: PUBLIC_URL, status: 'failure', log: 'missing.log' };
    expect(await runAction(inputs, github.getTokenRequestVariables(getRunClaims(1)))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('::warning::'),
    });
    expect(await getState()).toBe('open 1');
  });

  it('fail the step with the cause, except in a pull request that has no token', async () => {
    const failed = (cause) => ({ code: 1, stdout: expect.stringContaining(cause) });
    expect(await runAction({ status: 'failure' }, github.getTokenRequestVariables())).toMatchObject(failed('audience'));
    expect(await runAction({ status: 'failure' })).toMatchObject(failed('id-token: write'));
    expect(await runAction({ status: 'failure' }, { GITHUB_EVENT_NAME: 'pull_request' })).toMatchObject({ code: 0 });
  });

  it('report from GitLab CI', async () => {
    const [script] = parse(readFileSync('integrations/gitlab/crowsnest.yml', 'utf8'))['.crowsnest'].after_script;
    const variables = { CI_PROJECT_PATH: repo, CI_JOB_STATUS: 'failed', CI_JOB_NAME: HOSTILE };
    const { token } = await gitlabJob('5');
    expect(await runScript(script, { ...variables, CROWSNEST_URL: api.url, CROWSNEST_TOKEN: token })).toMatchObject({
      code: 0,
    });
    expect(await getTicket()).toMatchObject({ redWorkflows: [{ workflowName: 'main (push)', redJobs: [HOSTILE] }] });
  });
});
