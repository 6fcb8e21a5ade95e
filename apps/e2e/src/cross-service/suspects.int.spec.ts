import { PollJob } from '@crowsnest/ingest';
import { Cleanup, eventually, FakeReceiver, WEBHOOK_SAMPLES } from '@crowsnest/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';
import { WEBHOOK_SECRET } from './producer-settings';

const cleanup = new Cleanup();
const MONA = { name: 'Mona Lisa', email: 'mona@acme.example' };
const SUSPECTS = { firstRedCommitAuthor: 'Mona Lisa', firstRedActor: 'hubot' };
let fixture, api;
beforeAll(async () => {
  fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'notifier'], {
    CROWSNEST_GITLAB_WEBHOOK_SECRET: WEBHOOK_SECRET,
  });
  api = fixture.api;
});
afterAll(() => cleanup.run());

it('names the people of the first red run, not of later ones, and shows no address', async () => {
  const receiver = await FakeReceiver.start(cleanup);
  await api.post('/api/v1/channels', { kind: 'webhook', url: receiver.url, events: ['failure'], repos: ['plain/*'] });
  const run = (runNumber, fields) => ({
    repo: 'plain/api',
    status: 'failure',
    runNumber,
    commit: `c${runNumber}`,
    ...fields,
  });
  await api.report(run(1, { commit_author: 'Mona Lisa <mona@acme.example>', actor: 'hubot' }));
  await api.report(run(2, { commitAuthor: 'Someone Else', actor: 'else' }));
  await eventually(() => expect(receiver.messages).toHaveLength(2));

  const ticket = await api.waitForTicket('plain/api');
  expect(ticket.redWorkflows).toMatchObject([SUSPECTS]);
  for (const { json } of receiver.messages)
    expect(json.data.text).toContain('Suspects (first red at c1): commit by Mona Lisa, run started by hubot');
  const shown = [ticket, await api.all(`/api/v1/tickets/${ticket.id}/history`), await api.all('/api/v1/workflows')];
  expect(JSON.stringify([shown, receiver.messages])).not.toContain(MONA.email);
});

it("reads them from a watch's first poll", async () => {
  const repo = fixture.github.addRepo({ name: 'polled/api' });
  fixture.github.addRun(repo, 'success');
  fixture.github.addRun(repo, 'failure', { author: MONA, actor: 'hubot' });
  fixture.github.addRun(repo, 'failure', {
    author: { name: 'Someone Else', email: 'else@acme.example' },
    actor: 'else',
  });
  await api.post('/api/v1/watches', { target: 'polled/api' });
  await fixture.runJob('ingest', PollJob);
  expect((await api.waitForTicket('polled/api')).redWorkflows).toMatchObject([SUSPECTS]);
  expect(fixture.github.schemaErrors).toEqual([]);
});

it("reads them from GitLab's webhook", async () => {
  const { payload, headers } = WEBHOOK_SAMPLES.gitlab;
  const response = await fetch(`${api.url}/webhooks/gitlab`, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json', 'x-gitlab-token': WEBHOOK_SECRET },
    body: JSON.stringify({ ...payload, user: { username: 'hubot' }, commit: { author: MONA } }),
  });
  expect(response.status).toBe(202);
  expect((await api.waitForTicket(payload.project.path_with_namespace)).redWorkflows).toMatchObject([SUSPECTS]);
});
