import { TOPICS } from '@crowsnest/contracts';
import {
  Cleanup,
  createOctokit,
  createRepo,
  createTestUser,
  eventually,
  FakeReceiver,
  Installation,
  parseRecords,
  recordTopic,
  uniqueName,
} from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

/** `around` wraps each of the story's two acts. `admin` gives the gateway as it then is. */
async function tellStory(admin, around = (act) => act()) {
  const receiver = await FakeReceiver.start(cleanup);
  const mona = await createTestUser(admin());
  const asMona = () => admin().as(mona.api.token);
  const { owner, repo: name } = await createRepo(mona);
  const repo = `${owner}/${name}`;
  const { secret } = (await admin().post('/api/v1/channels', { kind: 'webhook', url: receiver.url, repos: [repo] }))
    .body;
  const radar = `/api/v1/radars/${(await asMona().post('/api/v1/radars', { name: 'Mine' })).body.id}/repos`;
  await eventually(async () =>
    expect((await asMona().post(radar, { repo })).body).toMatchObject({ isHosted: true, ci: null }),
  );
  const heard = () => [
    ...new Map(
      receiver.messages.map(({ body, headers }) => [headers['webhook-id'], new Webhook(secret).verify(body, headers)]),
    ).values(),
  ];

  const runs = Array.from({ length: 20 }, (_, runId) => ({
    repo,
    status: 'failure',
    workflowName: 'CI',
    runId,
    runUrl: `https://ci.example/${runId}`,
  }));
  await around(() => Promise.all(runs.map((run) => admin().report(run))));
  const ticket = await eventually(async () => {
    const found = await admin().waitForTicket(repo, 20);
    expect(found.discussion).toEqual({ repo: 'crowsnest/incidents', number: expect.any(Number) });
    expect(await asMona().all(radar)).toMatchObject([{ ci: { status: 'red', ticketId: found.id } }]);
    expect(heard()).toMatchObject([
      {
        type: 'crowsnest.broke',
        data: {
          repo,
          url: expect.stringContaining(`/tickets/${found.id}`),
          text: expect.stringContaining('https://ci.example/'),
        },
      },
    ]);
    return found;
  });
  const issue = { owner: 'crowsnest', repo: 'incidents', issue_number: ticket.discussion.number };
  expect((await createOctokit(asMona()).issues.get(issue)).data).toMatchObject({
    state: 'open',
    title: ticket.title,
    comments: 1,
  });

  await around(() => createOctokit(asMona()).issues.update({ ...issue, state: 'closed' }), 'content');
  await eventually(async () => {
    expect(await admin().waitForTicket(repo)).toMatchObject({ status: 'done', episode: { resolvedBy: mona.login } });
    expect(await asMona().all(radar)).toMatchObject([{ ci: { status: 'green' } }]);
    expect(heard().map(({ type }) => type)).toEqual(['crowsnest.broke', 'crowsnest.fixed']);
  });
  expect((await createOctokit(asMona()).issues.get(issue)).data).toMatchObject({
    state: 'closed',
    comments: 1,
    closed_by: { login: mona.login },
  });
}

describe('a failure, its ticket, its issue, its messages and its radar', () => {
  it('go together in the built product', async () => {
    const own = new Cleanup();
    cleanup.add(() => own.run());
    const api = await new Installation(own).start();
    await tellStory(() => api);
    await own.run();
  });

  describe('with a consumer stopped in the middle', () => {
    let ensemble;
    beforeAll(async () => void (ensemble = await AllServicesFixture.open(cleanup)));

    it.each(['tickets', 'content', 'momentum', 'notifier'])('catch up once %s is back', async (name) => {
      await tellStory(
        () => ensemble.api,
        async (act, needed) => {
          // The act itself needs that service, which then misses only what follows from it.
          if (name === needed) await ensemble.stop('tickets');
          else await ensemble.stop(name);
          await act();
          if (name === needed) {
            await ensemble.stop(name);
            await ensemble.start('tickets');
          }
          await ensemble.start(name);
        },
      );
    });

    it('lose no failure that came after the closing of the issue, while tickets was down', async () => {
      const repos = Array.from({ length: 2 }, () => `${uniqueName('org')}/api`);
      const answers = recordTopic(ensemble.host.bus, TOPICS.ticketEvents, cleanup);
      const tickets = [];
      for (const repo of repos) {
        await ensemble.api.send('PUT', `/api/v1/policy?repo=${repo}`, { autoResolve: true });
        await ensemble.api.report({ repo, status: 'failure' });
        tickets.push(await ensemble.api.waitForDiscussedTicket(repo));
      }
      const issues = tickets.map(({ discussion }) => ({
        owner: 'crowsnest',
        repo: 'incidents',
        issue_number: discussion.number,
      }));
      await ensemble.stop('tickets');
      for (const issue of issues) await createOctokit(ensemble.api).issues.update({ ...issue, state: 'closed' });
      const closedBy = Date.now();
      await eventually(() => expect(Date.now()).toBeGreaterThan(closedBy));
      // The first failure is there when tickets starts. The second is heard after the closing.
      await ensemble.api.report({ repo: repos[0], status: 'failure' });
      const finishedAt = new Date().toISOString();
      await ensemble.start('tickets');
      await eventually(() => {
        const answered = parseRecords(answers)
          .filter(({ data }) => data.change.answers)
          .map(({ subject }) => subject);
        expect(answered).toEqual(expect.arrayContaining(tickets.map(({ id }) => id)));
      });
      await ensemble.api.report({ repo: repos[1], status: 'failure', finishedAt });
      for (const [index, repo] of repos.entries()) {
        expect(await ensemble.api.waitForTicket(repo, 2)).toMatchObject({ status: 'open', redWorkflowCount: 1 });
        await eventually(async () =>
          expect((await createOctokit(ensemble.api).issues.get(issues[index])).data.state).toBe('open'),
        );
      }
    });

    it('catch up once ingest is back', async () => {
      const repo = `${uniqueName('org')}/api`;
      await ensemble.stop('ingest');
      await ensemble.host.bus.publish('workflow-events', [
        { key: null, value: Buffer.from(JSON.stringify({ repo, status: 'failure' })) },
      ]);
      await ensemble.start('ingest');
      await eventually(async () => expect((await ensemble.api.waitForTicket(repo)).discussion).not.toBeNull());
    });
  });
});
