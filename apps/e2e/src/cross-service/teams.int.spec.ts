import { causeOutage, Cleanup, eventually, FakeReceiver } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { mutate } from '../graphql/graphql-client';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
let admin, lead, dev, outsider, receiver;
const setPolicy = (api, repo, fields, method = 'PUT') => api.send(method, `/api/v1/policy?repo=${repo}`, fields);
beforeAll(async () => {
  const settings = {
    CROWSNEST_TEAM_ONLY_EDITS: 'true',
    CROWSNEST_TEAM_CHANNEL_HOSTS: '127.0.0.1, *.acme.example',
    CROWSNEST_SMTP_URL: 'smtp://127.0.0.1:9',
  };
  admin = (await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'content', 'notifier', 'diagnosis'], settings))
    .api;
  receiver = await FakeReceiver.start(cleanup);
  [lead, dev, outsider] = await Promise.all(['lead', 'dev', 'outsider'].map((login) => admin.createUser(login)));
  await setPolicy(admin, 'acme/*', { team: 'core' });
  await setPolicy(admin, 'acme/pay-*', { team: 'Payments', allowReruns: true });
  await admin.send('PATCH', '/api/v1/teams/payments', { maintainers: ['lead'], members: ['DEV'] });
  await admin.send('PUT', '/api/v1/teams/core/members/outsider', {});
});
afterAll(() => cleanup.run());

async function fail(repo) {
  await admin.report({ repo, status: 'failure' });
  return admin.waitForDiscussedTicket(repo);
}

describe('teams', () => {
  it('include those that the policy names', async () => {
    expect(await dev.all('/api/v1/teams', 1)).toEqual([
      { name: 'core', members: ['outsider'], maintainers: [], ruleCount: 1 },
      { name: 'Payments', members: ['dev', 'lead'], maintainers: ['lead'], ruleCount: 1 },
    ]);
    expect((await admin.send('DELETE', '/api/v1/teams/core')).body.code).toBe('team-in-use');
  });

  it('are created whole or not at all, and take their memberships with them', async () => {
    const [name, path] = ['Data / 日本', `/api/v1/teams/${encodeURIComponent('data / 日本')}`];
    expect((await admin.post('/api/v1/teams', { name, members: ['dev', 'nobody'] })).body.detail).toContain(
      'nobody is not a user',
    );
    expect((await admin.post('/api/v1/teams', { name, members: ['dev'] })).status).toBe(201);
    expect((await admin.post('/api/v1/teams', { name })).status).toBe(409);
    expect((await admin.send('DELETE', path)).status).toBe(204);
    expect([(await admin.get(path)).status, (await dev.get('/api/v1/me')).body.teams]).toEqual([404, ['Payments']]);
  });

  it('filter tickets, their check and the fleet as @mine', async () => {
    await setPolicy(admin, 'mine/b', { team: 'second' });
    for (const repo of ['acme/pay-mine', 'acme/mine', 'mine/b', 'mine/none']) await fail(repo);
    const getMine = async (api) => {
      const lists = await Promise.all([
        api.all('/api/v1/tickets?team=@mine&search=mine', 1),
        api.all('/api/v1/fleet?team=@mine&search=mine', 1),
        ...['@mine', '@Mine'].map(
          async (team) => (await api.get(`/api/v1/tickets/check?team=${team}&search=mine`)).body.items,
        ),
      ]);
      return lists.map((items) =>
        items
          .map(({ repo }) => repo)
          .sort()
          .join(' '),
      );
    };
    expect(await getMine(admin)).toEqual(Array(4).fill(''));
    await admin.send('PUT', '/api/v1/teams/payments/members/admin', {});
    expect(await getMine(admin)).toEqual(Array(4).fill('acme/pay-mine'));
    await admin.send('PUT', '/api/v1/teams/second/members/admin', {});
    await eventually(async () => expect(await getMine(admin)).toEqual(Array(4).fill('acme/pay-mine mine/b')));
  });
});

describe('a maintainer', () => {
  it.each([
    [200, 'acme/pay-api', { priority: 'high' }],
    [200, 'acme/pay-legacy-*', { ignoreWorkflows: ['Stale'] }],
    [403, 'acme/web', { team: 'payments' }],
    [403, 'acme/p*', { team: 'payments' }],
    [403, 'other/unowned', { team: 'payments' }],
    [403, '*', { ignoreWorkflows: ['*'] }],
    [403, 'acme/pay-api', { team: 'core' }],
    [403, 'acme/pay-api', { allowReruns: false }],
    [403, 'acme/pay-api', { readLogs: false }],
    [403, 'acme/pay-api', { testArtifacts: ['*'] }],
  ])('gets %i for the rule %s %j', async (status, repo, fields) => {
    expect((await setPolicy(lead, repo, fields)).status).toBe(status);
    expect((await setPolicy(dev, repo, fields)).status).toBe(403);
  });

  it("keeps an admin's fields, and cannot reach another team's repository through a pattern", async () => {
    const policy = (await lead.get('/api/v1/policy?repo=acme/pay-*')).body;
    expect((await setPolicy(lead, 'acme/pay-*', policy)).status).toBe(200);
    expect((await setPolicy(lead, 'acme/pay-*', { team: 'Payments' })).body.allowReruns).toBe(true);
    expect((await setPolicy(lead, 'acme/pay-*', undefined, 'DELETE')).status).toBe(403);
    await setPolicy(admin, 'acme/pay-shared-tool', { team: 'core' });
    expect((await setPolicy(lead, 'acme/pay-s*', { ignoreWorkflows: ['*'] })).body.detail).toContain('the team core');
  });

  it("cannot take another team's repository by reporting it under a new name", async () => {
    const run = { status: 'failure', source: 'github-actions', repoId: '77' };
    await admin.report({ ...run, repo: 'acme/wanted' });
    const { id } = await admin.waitForTicket('acme/wanted');
    const producer = lead.as((await lead.post('/api/v1/tokens', { name: 'ci', role: 'producer' })).body.token);
    await producer.report({ ...run, repo: 'acme/pay-taken' });
    expect((await admin.waitForTicket('acme/pay-taken')).id).not.toBe(id);
    expect((await admin.get(`/api/v1/tickets/${id}`)).body).toMatchObject({ repo: 'acme/wanted', team: 'core' });
  });

  it("manages only the team's channels, which reach only allowed hosts", async () => {
    const create = (fields) =>
      lead.post('/api/v1/channels', {
        kind: 'webhook',
        url: receiver.url,
        teams: ['payments'],
        events: ['release'],
        ...fields,
      });
    const getField = async (request) => {
      const { status, body } = await request;
      return [status, body.errors?.[0].field];
    };
    for (const teams of [undefined, ['payments', 'core']])
      expect(await getField(create({ teams }))).toEqual([403, 'teams']);
    for (const url of [
      'https://evil.example/x',
      'https://127.0.0.1@evil.example/',
      'https://a.acme.example.evil.example/',
    ])
      expect(await getField(create({ url }))).toEqual([403, 'url']);
    expect(await getField(create({ kind: 'email', url: 'mailto:a@mail.acme.example,b@evil.example' }))).toEqual([
      403,
      'to',
    ]);
    const from = 'ceo@evil.example, <c@mail.acme.example>';
    expect(await getField(create({ kind: 'email', url: 'mailto:a@mail.acme.example', from }))).toEqual([403, 'from']);

    const [own, others] = [
      (await create()).body,
      (await admin.post('/api/v1/channels', { kind: 'webhook', url: receiver.url, events: ['release'] })).body,
    ];
    const patch = ({ id }, fields) => lead.send('PATCH', `/api/v1/channels/${id}`, fields);
    expect((await lead.post(`/api/v1/channels/${own.id}/test`)).body.status).toBe('sent');
    expect(await getField(patch(own, { url: 'https://evil.example/' }))).toEqual([403, 'url']);
    expect(await getField(patch(own, { teams: null }))).toEqual([403, 'teams']);
    expect((await patch(others, { teams: ['payments'] })).status).toBe(403);
    expect((await lead.all('/api/v1/channels')).map(({ teams }) => teams)).toEqual([['payments'], undefined]);
  });
});

describe('with CROWSNEST_TEAM_ONLY_EDITS', () => {
  const resolve = (api, { id }) => api.send('PATCH', `/api/v1/tickets/${id}`, { status: 'done' });

  it('only its team and admins change a ticket, and anyone one without a team', async () => {
    const [ticket, unowned] = [await fail('acme/pay-edit'), await fail('other/edit')];
    expect((await resolve(outsider, ticket)).body).toMatchObject({
      status: 403,
      detail: expect.stringContaining('Payments'),
    });
    expect((await outsider.post(`/api/v1/tickets/${ticket.id}/reruns`, { confirm: true })).body.detail).toContain(
      'Only members',
    );
    const { body } = await outsider.send('PATCH', '/api/v1/tickets', { ids: [ticket.id, unowned.id], status: 'done' });
    expect(body).toMatchObject({ items: [{ id: unowned.id }], refused: [{ id: ticket.id, code: 'forbidden' }] });
    expect((await resolve(dev, ticket)).status).toBe(200);
  });

  it('closing its discussion is no way round', async () => {
    const { id, discussion } = await fail('acme/pay-talk');
    const path = `/api/v3/repos/${discussion.repo}/issues/${discussion.number}`;
    await outsider.send('PATCH', path, { state: 'closed' });
    await eventually(async () => expect((await admin.get(path)).body.state).toBe('open'));
    expect((await admin.get(`/api/v1/tickets/${id}`)).body.status).toBe('open');
    await dev.send('PATCH', path, { state: 'closed' });
    await eventually(async () => expect((await admin.get(`/api/v1/tickets/${id}`)).body.status).toBe('done'));
  });

  it('nor is closing it through GraphQL', async () => {
    const { id, discussion } = await fail('acme/pay-graphql');
    const path = `/api/v3/repos/${discussion.repo}/issues/${discussion.number}`;
    const input = { issueId: (await admin.get(path)).body.node_id };
    const { data } = await mutate(outsider, 'closeIssue', input, 'issue { state }');
    expect(data.closeIssue.issue.state).toBe('CLOSED');
    await eventually(async () => expect((await admin.get(path)).body.state).toBe('open'));
    expect((await admin.get(`/api/v1/tickets/${id}`)).body.status).toBe('open');
    await mutate(dev, 'closeIssue', input);
    await eventually(async () => expect((await admin.get(`/api/v1/tickets/${id}`)).body.status).toBe('done'));
  });

  it('nor is its cause', async () => {
    await setPolicy(admin, 'shop/*', { team: 'payments', allowReruns: true });
    const { id } = await causeOutage(admin, 'shop');
    expect((await outsider.send('PATCH', `/api/v1/causes/${id}/tickets`, { status: 'done' })).body).toMatchObject({
      changedCount: 0,
      skippedCount: 3,
    });
    expect((await outsider.post(`/api/v1/causes/${id}/reruns`, { confirm: true })).body.detail).toContain(
      'Only members',
    );
  });
});

it("a former admin is no longer one in GitHub's API either", async () => {
  await admin.createUser('former', 'admin');
  const isSiteAdmin = async () => (await admin.get('/api/v3/users/former')).body.site_admin;
  await eventually(async () => expect(await isSiteAdmin()).toBe(true));
  await admin.send('PATCH', '/api/v1/users/former', { role: 'member' });
  await eventually(async () => expect(await isSiteAdmin()).toBe(false));
});
