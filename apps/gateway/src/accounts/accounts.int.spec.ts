import { Cleanup } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startGateway } from '../testing/gateway-fixture';

const cleanup = new Cleanup();
let admin, member;
beforeAll(async () => {
  admin = (await startGateway(cleanup)).admin;
  member = await admin.createUser('Mona');
});
afterAll(() => cleanup.run());

const issue = (as, request) => as.post('/api/v1/tokens', { name: 'test', ...request });
const getStatuses = async (responses) => (await Promise.all(responses)).map(({ status }) => status);

describe('users', () => {
  it('can ask who they are', async () => {
    expect((await admin.get('/api/v1/me')).body).toEqual({ login: 'admin', role: 'admin' });
    expect((await member.get('/api/v1/me')).body).toEqual({ login: 'Mona', role: 'member' });
  });

  it('never share a name, in any letter case or race, nor take a reserved one', async () => {
    const create = (login) => admin.post('/api/v1/users', { login, role: 'member' });
    expect((await getStatuses(['twin', 'TWIN', 'Twin'].map(create))).sort()).toEqual([201, 409, 409]);
    expect(await getStatuses(['Admin', 'ghost', 'crowsnest'].map(create))).toEqual([409, 409, 409]);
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

  it('have no more rights than their creator', async () => {
    const lesser = admin.as((await issue(admin, { role: 'member' })).body.token);
    const responses = [
      issue(member, { role: 'admin' }),
      issue(member, { login: 'admin' }),
      issue(admin, { login: 'mona', role: 'admin' }),
      issue(lesser, { role: 'admin' }),
    ];
    expect(await getStatuses(responses)).toEqual([403, 403, 403, 403]);
    expect((await issue(lesser)).body.role).toBe('member');
  });

  it('of other users cannot be seen or revoked', async () => {
    const { id } = (await issue(admin)).body;
    expect((await member.send('DELETE', `/api/v1/tokens/${id}`)).status).toBe(404);
    expect((await member.all('/api/v1/tokens')).filter(({ login }) => login !== 'Mona')).toEqual([]);
  });
});
