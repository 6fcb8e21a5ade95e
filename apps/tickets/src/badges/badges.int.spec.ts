import { Cleanup, eventually, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { TicketsFixture } from '../testing/tickets-fixture';

const cleanup = new Cleanup();
let fixture, api, owner;
beforeAll(async () => {
  fixture = await TicketsFixture.start(cleanup);
  api = fixture.api;
});
beforeEach(() => {
  owner = uniqueName('owner');
});
afterAll(() => cleanup.run());

describe('a badge', () => {
  const fetchBadge = async (url) => {
    const response = await fetch(url);
    return response.ok
      ? [response.headers.get('content-type'), /<title>(.*)<\/title>/.exec(await response.text())[1]]
      : response.status;
  };
  const svg = (title) => ['image/svg+xml; charset=utf-8', `ci: ${title}`];

  it('shows the repositories that its key covers, with no token, until it is revoked', async () => {
    const { id, url } = (await api.post('/api/v1/badges', { repo: `${owner}/*` })).body;
    await fixture.recordRuns([
      { repo: `${owner}/a` },
      { repo: `${owner}/b` },
      { repo: `${owner}/green`, status: 'success' },
    ]);
    const urls = [
      url,
      ...[`${owner}/a`, `${owner}/green`, `${owner}/new`, 'other/api'].map((repo) => `${url}?repo=${repo}`),
    ];
    expect(await Promise.all(urls.map(fetchBadge))).toEqual([
      svg('2 failing'),
      svg('failing'),
      svg('passing'),
      svg('no runs'),
      404,
    ]);

    const key = /(\w+)\.svg/.exec(url)[1];
    expect(JSON.stringify(await api.all('/api/v1/badges'))).not.toContain(key);
    expect((await (await api.createUser(uniqueName('user'))).send('DELETE', `/api/v1/badges/${id}`)).status).toBe(403);
    await api.send('DELETE', `/api/v1/badges/${id}`);
    expect(await fetchBadge(url)).toBe(401);
  });

  it('for a pattern or a team passes only if it covers a repository', async () => {
    const show = async (badge) => fetchBadge((await api.post('/api/v1/badges', badge)).body.url);
    await fixture.putPolicy(`${owner}/*`, { team: owner });
    await fixture.recordRuns([{ repo: `${owner}/green`, status: 'success' }]);
    for (const badge of [{ repo: `${owner}/*` }, { team: owner }])
      await eventually(async () => expect(await show(badge)).toEqual(svg('passing')));
    for (const badge of [
      { repo: `${owner}/typo-*` },
      { team: 'typo' },
      { team: '@mine' },
      { repo: 'other/*', team: owner },
    ])
      expect(await show(badge)).toEqual(svg('no runs'));
  });
});
