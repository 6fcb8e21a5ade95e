import { createRequire } from 'node:module';
import { Cleanup, sendGithubWebhook } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';

const definitions = createRequire(import.meta.url)('@octokit/webhooks-examples');
const getExamples = (event) => definitions.find(({ name }) => name === event).examples;
const examples = getExamples('workflow_run');
const [SECRET, OLD_SECRET] = ['new secret', 'old secret'];

const cleanup = new Cleanup();
let api;
beforeAll(async () => {
  const settings = { CROWSNEST_GITHUB_WEBHOOK_SECRET: `${SECRET}, ${OLD_SECRET}`, CROWSNEST_BRANCHES: 'release/*' };
  ({ api } = await AllServicesFixture.open(cleanup, ['ingest', 'tickets'], settings));
});
afterAll(() => cleanup.run());

/** The example as a failed push to the default branch of a repository with this name. */
function failing(example, name, run = {}) {
  const repository = { ...example.repository, full_name: name, id: name };
  const failure = {
    conclusion: 'failure',
    event: 'push',
    head_branch: repository.default_branch,
    head_repository: repository,
  };
  return { ...example, action: 'completed', repository, workflow_run: { ...example.workflow_run, ...failure, ...run } };
}

describe("GitHub's own examples", () => {
  it('are all answered, and open no ticket as they stand', async () => {
    const receipts = [];
    for (const example of examples) receipts.push(await sendGithubWebhook(api, SECRET, example));
    expect(receipts.map(({ status, body }) => [status, body.accepted + body.ignored.length])).toEqual(
      examples.map(() => [202, 1]),
    );
    expect(receipts.filter(({ body }) => body.accepted)).not.toHaveLength(0);
    for (const repo of new Set(examples.map(({ repository }) => repository.full_name))) {
      await api.waitUntilApplied(repo);
      expect(await api.tickets(`repo=${repo}`)).toEqual([]);
    }
  });

  it.each([...examples.keys()])('open a ticket once example %i fails', async (index) => {
    const payload = failing(examples[index], `examples/${index}`);
    expect((await sendGithubWebhook(api, SECRET, payload)).body).toEqual({ accepted: 1, ignored: [] });
    expect(await api.waitForTicket(`examples/${index}`)).toMatchObject({
      status: 'open',
      source: 'github-actions',
      workflowName: payload.workflow.name,
      runId: String(payload.workflow_run.id),
      runUrl: payload.workflow_run.html_url,
    });
  });

  it.each(['ping', 'push'])('of a %s get 202 with a reason', async (event) => {
    const { status, body } = await sendGithubWebhook(api, SECRET, getExamples(event)[0], { 'x-github-event': event });
    expect([status, body]).toEqual([202, { accepted: 0, ignored: [{ reason: expect.stringContaining(event) }] }]);
  });
});

describe('a delivery', () => {
  it('counts once as JSON, as a form, under the old secret and as a plain event', async () => {
    const payload = failing(examples[1], 'doors/api', { display_title: 'a+b & 100% café' });
    const form = new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
    const answers = [
      await sendGithubWebhook(api, SECRET, form, { 'content-type': 'application/x-www-form-urlencoded' }),
      await sendGithubWebhook(api, OLD_SECRET, JSON.stringify(payload, null, 2)),
      await api.report({
        repo: 'Doors/API',
        status: 'failed',
        source: 'github-actions',
        run_id: payload.workflow_run.id,
      }),
    ];
    expect(answers.map(({ body }) => body.accepted)).toEqual([1, 1, 1]);
    await api.waitUntilApplied('doors/api');
    expect(await api.waitForTicket('doors/api')).toMatchObject({
      occurrenceCount: 1,
      message: expect.stringContaining('a+b & 100% café'),
    });
  });

  it('counts on the branches of CROWSNEST_BRANCHES only', async () => {
    const accepted = async (head_branch) =>
      (await sendGithubWebhook(api, SECRET, failing(examples[1], 'branches/api', { head_branch }))).body.accepted;
    expect([await accepted('release/2'), await accepted('feature')]).toEqual([1, 0]);
  });

  it('gets 401 with a wrong or missing signature, token or no token', async () => {
    const payload = failing(examples[1], 'forged/api');
    const answers = [
      await sendGithubWebhook(api, 'guess', payload),
      await sendGithubWebhook(api, SECRET, payload, { 'x-hub-signature-256': 'sha256=00' }),
      await api.post('/webhooks/github', payload, { 'x-github-event': 'workflow_run' }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 401]);
    await api.waitUntilApplied('forged/api');
    expect(await api.tickets('repo=forged/api')).toEqual([]);
  });
});
