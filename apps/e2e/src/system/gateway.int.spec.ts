import { Cleanup, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
let admin, anyone, member;
beforeAll(async () => {
  admin = await new Installation(cleanup).start();
  anyone = admin.as(undefined);
  member = await admin.createUser('Mona');
});
afterAll(() => cleanup.run());

const issue = (as, request) => as.post('/api/v1/tokens', { name: 'test', ...request });
const getStatuses = async (responses) => (await Promise.all(responses)).map(({ status }) => status);

describe('the gateway', () => {
  it('tells anyone that it is alive and ready', async () => {
    expect((await anyone.get('/healthz')).body).toEqual({ status: 'alive' });
    expect((await anyone.get('/readyz')).body).toEqual({ status: 'ready', down: [] });
  });

  it('serves the docs page with all that it loads', async () => {
    const links = [...(await anyone.get('/docs')).body.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(
      ([, link]) => link,
    );
    expect(links).toEqual(Array(3).fill(expect.stringMatching(/^\/docs\//)));
    for (const link of links) expect((await anyone.get(link)).status).toBe(200);
  });

  it("carries a caller's request id through to the service", async () => {
    const { headers, body } = await admin.get('/api/v1/tickets/nonsense', { 'x-request-id': 'trace-1' });
    expect([headers.get('x-request-id'), body.requestId]).toEqual(['trace-1', 'trace-1']);
  });

  it('takes no identity from the client', async () => {
    const headers = { 'x-crowsnest-identity': 'made.up' };
    expect(
      await getStatuses([admin.as(undefined).get('/api/v1/tickets', headers), member.get('/api/v1/tickets', headers)]),
    ).toEqual([401, 200]);
  });

  it('lets a producer token report within its patterns, and read nothing', async () => {
    const producer = admin.as((await issue(member, { role: 'producer', repos: ['Acme/*'] })).body.token);
    const report = (...repos) => producer.report(repos.map((repo) => ({ repo, status: 'failure' })));
    expect(
      await getStatuses([report('acme/web', 'other/api'), producer.get('/api/v1/tickets'), issue(producer)]),
    ).toEqual([403, 403, 403]);
    expect((await report('acme/api')).status).toBe(202);

    const { id } = await admin.waitForTicket('acme/api');
    expect(await admin.all(`/api/v1/tickets/${id}/history`)).toMatchObject([{ actor: 'Mona' }]);
    await admin.waitUntilApplied('acme/web');
    expect(await admin.tickets('repo=acme/web')).toEqual([]);
  });
});
