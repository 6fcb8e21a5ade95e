import { Cleanup, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';

const cleanup = new Cleanup();
let admin, member;
beforeAll(async () => {
  admin = await new Installation(cleanup).start();
  member = await admin.createUser('Mona');
});
afterAll(() => cleanup.run());

const issue = (as, request) => as.post('/api/v1/tokens', { name: 'test', ...request });
const statusesOf = async (answers) => (await Promise.all(answers)).map(({ status }) => status);

describe('users', () => {
  it('know who they are', async () => {
    expect((await admin.get('/api/v1/me')).body).toEqual({ login: 'admin', role: 'admin' });
    expect((await member.get('/api/v1/me')).body).toEqual({ login: 'Mona', role: 'member' });
  });

  it('never share a name, in any letter case or race, nor take a reserved one', async () => {
    const create = (login) => admin.post('/api/v1/users', { login, role: 'member' });
    expect((await statusesOf(['twin', 'TWIN', 'Twin'].map(create))).sort()).toEqual([201, 409, 409]);
    expect(await statusesOf(['Admin', 'ghost', 'crowsnest'].map(create))).toEqual([409, 409, 409]);
    expect((await admin.all('/api/v1/users', 2)).map(({ login }) => login.toLowerCase())).toEqual([
      'admin',
      'mona',
      'twin',
    ]);
  });
});

describe('tokens', () => {
  it('are shown once, and stop working when revoked', async () => {
    const { status, body } = await issue(member);
    const listed = await member.all('/api/v1/tokens', 1);
    expect([status, listed.at(-1)]).toEqual([201, { ...body, token: undefined }]);
    expect((await member.as(body.token).get('/api/v1/me')).status).toBe(200);

    expect((await member.send('DELETE', `/api/v1/tokens/${body.id}`)).status).toBe(204);
    expect((await member.as(body.token).get('/api/v1/me')).status).toBe(401);
    expect(await member.all('/api/v1/tokens')).toEqual(listed.slice(0, -1));
  });

  it('give no more rights than their maker has', async () => {
    const lesser = admin.as((await issue(admin, { role: 'member' })).body.token);
    const answers = [
      issue(member, { role: 'admin' }),
      issue(member, { login: 'admin' }),
      issue(admin, { login: 'mona', role: 'admin' }),
      issue(lesser, { role: 'admin' }),
    ];
    expect(await statusesOf(answers)).toEqual([403, 403, 403, 403]);
    expect((await issue(lesser)).body.role).toBe('member');
  });

  it('of others are not mine to see or revoke', async () => {
    const { id } = (await issue(admin)).body;
    expect((await member.send('DELETE', `/api/v1/tokens/${id}`)).status).toBe(404);
    expect((await member.all('/api/v1/tokens')).filter(({ login }) => login !== 'Mona')).toEqual([]);
  });

  it('of a producer report within their patterns, and read nothing', async () => {
    const producer = admin.as((await issue(member, { role: 'producer', repos: ['Acme/*'] })).body.token);
    const report = (...repos) => producer.report(repos.map((repo) => ({ repo, status: 'failure' })));
    expect(
      await statusesOf([report('acme/web', 'other/api'), producer.get('/api/v1/tickets'), issue(producer)]),
    ).toEqual([403, 403, 403]);
    expect((await report('acme/api')).status).toBe(202);

    const { id } = await admin.ticketOf('acme/api');
    expect(await admin.all(`/api/v1/tickets/${id}/history`)).toMatchObject([{ actor: 'Mona' }]);
    await admin.waitUntilApplied('acme/web');
    expect(await admin.tickets('repo=acme/web')).toEqual([]);
  });
});

describe('the gateway', () => {
  it('takes no identity from the client', async () => {
    const headers = { 'x-crowsnest-identity': 'made.up' };
    expect(
      await statusesOf([admin.as(undefined).get('/api/v1/tickets', headers), member.get('/api/v1/tickets', headers)]),
    ).toEqual([401, 200]);
  });
});
