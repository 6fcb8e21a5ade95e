import { Cleanup, eventually, signInWithGithub } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startGateway } from '../testing/gateway-fixture';

const cleanup = new Cleanup();
let admin, clock, github;
beforeAll(async () => void ({ admin, clock, github } = await startGateway(cleanup)));
afterAll(() => cleanup.run());

const signIn = (visitor, tamper) => signInWithGithub(admin, github, visitor, tamper);

describe('signing in with GitHub', () => {
  it("matches by GitHub's id, never by name", async () => {
    await admin.createUser('mona');
    const visitor = github.addUser({ login: 'Mona_', organizations: ['acme'] });
    expect(await (await signIn(visitor)).me()).toBe('Mona-2');
    visitor.login = 'renamed';
    expect(await (await signIn(visitor)).me()).toBe('Mona-2');
  });

  it('refuses anyone else, a cancelled sign-in, and a wrong state or verifier', async () => {
    const allowed = github.addUser({ login: 'member', organizations: ['acme'] });
    const results = [
      await signIn(github.addUser({ login: 'stranger', organizations: ['other'] })),
      await signIn(undefined),
      await signIn(allowed, (callback) => ({ ...callback, url: callback.url.replace('state=', 'state=x') })),
      await signIn(allowed, (callback) => ({ ...callback, cookie: callback.cookie.replace('.', '.x') })),
    ];
    expect(results.map(({ status, session }) => [status, session])).toEqual(
      [403, 401, 400, 401].map((status) => [status, undefined]),
    );
  });
});

describe('a deleted account', () => {
  it('is recovered by signing in if its owner deleted it, and after 30 days is replaced by a new one', async () => {
    const visitor = github.addUser({ login: 'returning', organizations: ['acme'] });
    const loginAfter = async (days) => {
      const { me, headers } = await signIn(visitor);
      await admin.as(undefined).send('DELETE', '/api/v1/me', undefined, { ...headers, origin: admin.url });
      expect(await me()).toBeUndefined();
      clock.advance({ days });
      return (await signIn(visitor)).me();
    };
    expect([await loginAfter(29), await loginAfter(30)]).toEqual(['returning', 'returning-2']);
  });

  it('stays out if an admin deleted it, also after its purge, until an admin lets its owner in', async () => {
    const visitor = github.addUser({ login: 'leaver', organizations: ['acme'] });
    await signIn(visitor);
    const token = admin.as((await admin.post('/api/v1/tokens', { name: 'old', login: 'leaver' })).body.token);
    // Deleting it first does not keep the way back open.
    await token.send('DELETE', '/api/v1/me');
    await admin.send('DELETE', '/api/v1/users/leaver');
    expect([(await signIn(visitor)).status, (await token.get('/api/v1/me')).status]).toEqual([403, 401]);
    expect((await admin.post('/api/v1/users/leaver/unblock')).status).toBe(404);
    clock.advance({ days: 31 });
    expect((await signIn(visitor)).status).toBe(403);
    expect((await admin.post('/api/v1/users/leaver/unblock')).status).toBe(204);
    expect([await (await signIn(visitor)).me(), (await token.get('/api/v1/me')).status]).toEqual(['leaver-2', 401]);
    await eventually(async () => expect(await admin.all('/api/v1/audit?action=user.unblocked')).toHaveLength(1));
  });

  it('cannot be the built-in admin', async () => {
    expect((await admin.send('DELETE', '/api/v1/me')).body).toMatchObject({ status: 409, code: 'last-admin' });
  });
});
