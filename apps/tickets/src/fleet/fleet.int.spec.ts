import { Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TicketsFixture } from '../testing/tickets-fixture';

const cleanup = new Cleanup();
let fixture, api;
const list = async (query) => (await api.all(`/api/v1/fleet?${query}`)).map(({ repo }) => repo);

beforeAll(async () => {
  fixture = await TicketsFixture.start(cleanup);
  api = fixture.api;
  await fixture.putPolicy('acme/*', { team: 'Core' });
  await fixture.putPolicy('acme/ignored', { ignoreWorkflows: ['*'] });
  for (const scope of ['acme/red', 'acme/*-docs', 'acme/absent']) await fixture.putPolicy(scope, { team: 'Docs' });
  await fixture.recordRuns([
    ...['Acme/API', 'acme/api-docs', 'tools/日本語'].map((repo) => ({ repo, status: 'success' })),
    ...['acme/ignored', 'acme/red', 'acme/resolved'].map((repo) => ({ repo })),
  ]);
  await fixture.patchTicket((await fixture.findTicket('acme/resolved')).id, { status: 'done' });
  await eventually(async () => expect(await list('')).toHaveLength(6));
});
afterAll(() => cleanup.run());

describe('the fleet', () => {
  it('calls a repository green only if its workflows have passed', async () => {
    expect(await api.all('/api/v1/fleet')).toMatchObject([
      { repo: 'Acme/API', status: 'green', team: 'Core', hasTicket: false, redSince: null },
      { repo: 'acme/api-docs', status: 'green' },
      { repo: 'acme/ignored', status: 'unknown', hasTicket: false },
      { repo: 'acme/red', status: 'red', id: (await fixture.findTicket('acme/red')).id, hasTicket: true },
      { repo: 'acme/resolved', status: 'resolved', hasTicket: true, redSince: null },
      { repo: 'tools/日本語', status: 'green', team: null },
    ]);
  });

  it.each([
    ['repo=acme/api', ['Acme/API']],
    ['repo=https://github.com/acme/api.git', ['Acme/API']],
    ['repo=ACME/a*', ['Acme/API', 'acme/api-docs']],
    ['repo=*/re*', ['acme/red', 'acme/resolved']],
    ['repo=tools/*', ['tools/日本語']],
    ['search=DOCS acme', ['acme/api-docs']],
    ['team=@none', ['tools/日本語']],
    ['team=@None', ['tools/日本語']],
    ['team=core&status=green', ['Acme/API']],
    ['team=docs', ['acme/api-docs', 'acme/red']],
    ['team=docs&repo=acme/r*', ['acme/red']],
    ['team=other', []],
    ['repo=nobody/*', []],
  ])('is filtered by %s', async (query, expected) => {
    expect(await list(query)).toEqual(expected);
  });

  it.each(['', 'repo=acme/*', 'status=green', 'team=docs'])(
    'gives the same one at a time, with "%s"',
    async (query) => {
      const names = [];
      for (let cursor = ''; cursor !== null;) {
        const { body } = await api.get(`/api/v1/fleet?${query}&limit=1${cursor && `&cursor=${cursor}`}`);
        expect(body.items.length).toBeLessThanOrEqual(1);
        names.push(...body.items.map(({ repo }) => repo));
        cursor = body.nextCursor;
      }
      expect(names).toEqual(await list(query));
    },
  );
});
