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
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Webhook } from 'standardwebhooks';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

/** `around` wraps each of the scenario's two steps. `admin` returns a client of the current gateway. */
async function runScenario(admin, around = (act) => act()) {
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
  const received = () => [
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
    expect(received()).toMatchObject([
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
    expect(received().map(({ type }) => type)).toEqual(['crowsnest.broke', 'crowsnest.fixed']);
  });
  expect((await createOctokit(asMona()).issues.get(issue)).data).toMatchObject({
    state: 'closed',
    comments: 1,
    closed_by: { login: mona.login },
  });
}

describe('a failure, its ticket, its issue, its messages and its radar', () => {
  it('stay consistent in the built product', async () => {
    const own = new Cleanup();
    cleanup.add(() => own.run());
    const api = await new Installation(own).start();
    await runScenario(() => api);
    await own.run();
  });

  describe('with a consumer stopped in the middle', () => {
    let fixture;
    beforeAll(async () => void (fixture = await AllServicesFixture.open(cleanup)));

    it.each(['tickets', 'content', 'momentum', 'notifier'])('catch up once %s is back', async (name) => {
      await runScenario(
        () => fixture.api,
        async (act, needed) => {
          // The step itself needs that service, so the service misses only the events that follow.
          if (name === needed) await fixture.stop('tickets');
          else await fixture.stop(name);
          await act();
          if (name === needed) {
            await fixture.stop(name);
            await fixture.start('tickets');
          }
          await fixture.start(name);
        },
      );
    });

    it('lose no failure that came after the closing of the issue, while tickets was down', async () => {
      const repos = Array.from({ length: 2 }, () => `${uniqueName('org')}/api`);
      const answers = recordTopic(fixture.host.bus, TOPICS.ticketEvents, cleanup);
      const tickets = [];
      for (const repo of repos) {
        await fixture.api.send('PUT', `/api/v1/policy?repo=${repo}`, { autoResolve: true });
        await fixture.api.report({ repo, status: 'failure' });
        tickets.push(await fixture.api.waitForDiscussedTicket(repo));
      }
      const issues = tickets.map(({ discussion }) => ({
        owner: 'crowsnest',
        repo: 'incidents',
        issue_number: discussion.number,
      }));
      await fixture.stop('tickets');
      for (const issue of issues) await createOctokit(fixture.api).issues.update({ ...issue, state: 'closed' });
      const closedBy = Date.now();
      await eventually(() => expect(Date.now()).toBeGreaterThan(closedBy));
      // The first failure is waiting when tickets starts. The second arrives after the issue is closed.
      await fixture.api.report({ repo: repos[0], status: 'failure' });
      const finishedAt = new Date().toISOString();
      await fixture.start('tickets');
      await eventually(() => {
        const answered = parseRecords(answers)
          .filter(({ data }) => data.change.answers)
          .map(({ subject }) => subject);
        expect(answered).toEqual(expect.arrayContaining(tickets.map(({ id }) => id)));
      });
      await fixture.api.report({ repo: repos[1], status: 'failure', finishedAt });
      for (const [index, repo] of repos.entries()) {
        expect(await fixture.api.waitForTicket(repo, 2)).toMatchObject({ status: 'open', redWorkflowCount: 1 });
        await eventually(async () =>
          expect((await createOctokit(fixture.api).issues.get(issues[index])).data.state).toBe('open'),
        );
      }
    });

    it('catch up once ingest is back', async () => {
      const repo = `${uniqueName('org')}/api`;
      await fixture.stop('ingest');
      await fixture.host.bus.publish('workflow-events', [
        { key: null, value: Buffer.from(JSON.stringify({ repo, status: 'failure' })) },
      ]);
      await fixture.start('ingest');
      await eventually(async () => expect((await fixture.api.waitForTicket(repo)).discussion).not.toBeNull());
    });
  });
});
