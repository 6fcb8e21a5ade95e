import { TOPICS } from '@crowsnest/contracts';
import { discardSearchIndex, Indexer } from '@crowsnest/search';
import { Cleanup, createOctokit, eventually, recordTopic } from '@crowsnest/testing';
import { UnavailableError } from '@crowsnest/utils';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { query as queryGraphql } from '../graphql/graphql-client';
import { AllServicesFixture, PUBLIC_URL } from './all-services-fixture';

const cleanup = new Cleanup();
const tokens = {};
let fixture;

const as = (login) => (login === 'admin' ? fixture.api : fixture.api.as(tokens[login]));
async function write(login, method, path, body) {
  const response = await as(login).send(method, `/api/v3${path}`, body);
  expect([path, response.status < 300 || response.body]).toEqual([path, true]);
  return response.body;
}
const search = (q, login = 'ada', more = {}) => createOctokit(as(login)).request('GET /search/issues', { q, ...more });
const searchAll = (q, more = '') => as('ada').get(`/api/v1/search?q=${encodeURIComponent(q)}${more}`);
async function findTitles(q, login, more) {
  const { data } = await search(q, login, more);
  expect(data.total_count).toBe(data.items.length);
  return data.items.map(({ title }) => title.split(' ')[0]);
}
const waitForTitles = (q, titles, login) =>
  eventually(async () => expect((await findTitles(q, login)).sort()).toEqual(titles));
const waitForRebuild = () =>
  eventually(async () => {
    const { sources } = (await fixture.api.get('/api/v1/search/index')).body;
    expect(sources.map(({ status }) => status)).toEqual(['done', 'done', 'done']);
  });

beforeAll(async () => {
  fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'content', 'diagnosis', 'search']);
  for (const login of ['ada', 'bob']) tokens[login] = (await fixture.api.createUser(login)).token;
  await write('ada', 'POST', '/user/repos', { name: 'app' });
  await write('bob', 'POST', '/user/repos', { name: 'lib' });
  const post = (login, path, body) => write(login, 'POST', `/repos/ada/app/${path}`, body);
  await post('ada', 'issues', {
    title: 'A crash on start',
    body: 'src/cart/total.ts(41,7): error TS2322\0ERR_PNPM_NO_LOCKFILE. Ask @bob, not `@ada`',
    labels: ['Bug', "won't fix"],
    assignees: ['bob'],
  });
  await post('bob', 'issues', {
    title: 'B slow',
    body: 'Crème brûlée. 数据库连接失败. Ошибка сборки. การเชื่อมต่อล้มเหลว',
  });
  await post('ada', 'issues/2/comments', { body: 'It crashes on exit' });
  await post('ada', 'issues/2/reactions', { content: '+1' });
  await write('ada', 'PATCH', '/repos/ada/app/issues/2', { state: 'closed', state_reason: 'not_planned' });
  await post('ada', 'pulls', { title: 'C start on time', head: 'fix', body: `${'w '.repeat(30_000)}the very end` });
  await write('ada', 'PUT', '/repos/ada/app/pulls/3/merge');
  await write('bob', 'POST', '/repos/bob/lib/issues', {
    title: 'D crash',
    body: '\u0001'.repeat(260_000),
    labels: ['docs'],
  });
  await waitForTitles('user:ada user:bob', ['A', 'B', 'C', 'D']);
  await waitForTitles('is:merged', ['C']);
  await waitForRebuild();
});
afterAll(() => cleanup.run());

const QUERIES = [
  ['crash', 'ABD'],
  ['crash in:title', 'AD'],
  ['crash in:comments', 'B'],
  ['slow exit', 'B'],
  ['start on', 'AC'],
  ['"on start"', 'A'],
  ['crash -exit NOT ts2322', 'D'],
  ['start -"on start"', 'C'],
  ['ts2322 ERR_PNPM_NO_LOCKFILE cart/total.ts total.ts(41,7): lockfile', 'A'],
  ['total/cart', ''],
  ['CREME 连接失败 ошибка เชื่อมต่อ 库', 'B'],
  ['失连', ''],
  ['"very end" -"end very"', 'C'],
  ['"slow crème" OR "ล้มเหลว it"', ''],
  ['=>', ''],
  ["'; DROP TABLE documents; -- label:\\'&!", ''],
  ['crash repo:ADA/app', 'AB'],
  ['crash -repo:ada/app', 'D'],
  ['crash org:bob', 'D'],
  ['is:pr', 'C'],
  ['type:issue state:closed reason:"not planned"', 'B'],
  ['is:merged is:closed base:main head:fix merged:>2020-01-01', 'C'],
  ['label:bug,docs', 'AD'],
  ['label:bug label:"won\'t fix"', 'A'],
  ['no:label no:assignee no:milestone', 'BC'],
  ['author:@me', 'AC'],
  ['assignee:bob mentions:bob', 'A'],
  ['mentions:ada', ''],
  ['commenter:ada comments:1 reactions:>0 interactions:2', 'B'],
  ['involves:bob', 'ABD'],
  ['created:2020-01-01..* -closed:>2020-01-01', 'AD'],
  ['updated:<2020-01-01', ''],
  ['( exit OR ts2322 ) (repo:ada/app OR repo:bob/lib) is:public archived:false', 'AB'],
];

describe("GitHub's search", () => {
  it.each(QUERIES)('finds %s', async (query, expected) => {
    expect((await findTitles(query)).sort().join('')).toBe(expected);
  });

  it.each(QUERIES)(
    'finds %s through GraphQL too, where content answers plain filters by itself',
    async (text, expected) => {
      const { issueCount, nodes } = await queryGraphql(
        as('ada'),
        `query ($text: String!) { search(type: ISSUE_ADVANCED, query: $text, first: 9) {
        issueCount nodes { ... on Issue { title } ... on PullRequest { title } } } }`,
        { text: `( ${text} ) (user:ada OR user:bob)` },
      );
      expect([
        issueCount,
        nodes
          .map(({ title }) => title[0])
          .sort()
          .join(''),
      ]).toEqual([expected.length, expected]);
    },
  );

  it('pages through GraphQL, and limits the searches in a request', async () => {
    const page = (paging) =>
      queryGraphql(
        as('ada'),
        `{ search(type: ISSUE, query: "crash", ${paging}) { nodes { ... on Issue { number } } pageInfo { hasNextPage endCursor } } }`,
      );
    const { pageInfo } = await page('first: 2');
    expect(pageInfo.hasNextPage).toBe(true);
    expect(await page(`last: 2, after: "${pageInfo.endCursor}"`)).toMatchObject({
      nodes: [{ number: 2 }],
      pageInfo: { hasNextPage: false },
    });
    const searches = Array.from(
      { length: 11 },
      (_, index) => `s${index}: search(type: ISSUE, query: "w${index}") { issueCount }`,
    );
    await expect(queryGraphql(as('ada'), `{ ${searches.join(' ')} }`)).rejects.toThrow('limit of 10 searches');
  });

  it('sorts, and puts matches in the title first', async () => {
    expect(await findTitles('crash')).toEqual(['D', 'A', 'B']);
    expect(await findTitles('crash sort:created-asc')).toEqual(['A', 'B', 'D']);
    expect((await findTitles('crash', 'ada', { sort: 'reactions-+1' }))[0]).toBe('B');
    expect((await findTitles('crash', 'ada', { sort: 'comments', order: 'asc' }))[2]).toBe('B');
  });

  it('links its pages', async () => {
    const { data, headers } = await search('crash', 'ada', { per_page: 1, page: 2 });
    const link = (page, relation) =>
      `<${PUBLIC_URL}/api/v3/search/issues?q=crash&per_page=1&page=${page}>; rel="${relation}"`;
    expect(data).toMatchObject({ total_count: 3, incomplete_results: false, items: [{ title: 'A crash on start' }] });
    expect(headers.link).toBe([link(1, 'prev'), link(3, 'next'), link(3, 'last'), link(1, 'first')].join(', '));
  });

  it.each([
    [{ q: 'colour:red' }, 'Unknown qualifier "colour:"'],
    [{ q: 'x'.repeat(300) }, '256 characters'],
    [{ q: 'crash', page: 11, per_page: 100 }, 'first 1000'],
    [{ q: 'crash', sort: 'stars' }, 'sort'],
    [{ q: ' ' }, 'q '],
    [{ q: 'repo:ada/absent' }, 'do not exist'],
  ])('answers 422 to %j', async (parameters, message) => {
    await expect(search('', 'ada', parameters)).rejects.toMatchObject({
      status: 422,
      response: { data: { errors: [{ message: expect.stringContaining(message) }] } },
    });
  });

  it('gives the same answers after the index has been lost, and tells nobody', async () => {
    const events = recordTopic(fixture.host.bus, TOPICS.contentEvents, cleanup);
    await fixture.stop('search');
    await discardSearchIndex(fixture.host.settings);
    await fixture.start('search');
    const eventCount = events.length;
    await waitForRebuild();
    for (const [query, expected] of QUERIES)
      expect([query, (await findTitles(query)).sort().join('')]).toEqual([query, expected]);
    expect(events).toHaveLength(eventCount);
  });

  it('follows renames, transfers and deletions', async () => {
    await write('ada', 'POST', '/user/repos', { name: 'before' });
    await write('ada', 'POST', '/repos/ada/before/issues', { title: 'E moving', labels: ['first'] });
    await write('ada', 'PATCH', '/repos/ada/before/labels/first', { new_name: 'second' });
    await waitForTitles('moving label:second -label:first', ['E']);
    await write('ada', 'DELETE', '/repos/ada/before/labels/second');
    await write('ada', 'POST', '/repos/ada/before/transfer', { new_owner: 'bob', new_name: 'after' });
    await waitForTitles('moving no:label user:bob -user:ada', ['E']);
    await waitForTitles('repo:bob/after', ['E']);
    await write('bob', 'DELETE', '/repos/bob/after');
    expect(await findTitles('moving')).toEqual([]);
  });

  it('neither finds nor counts what has just been hidden, while the index still lags', async () => {
    await write('ada', 'POST', '/user/repos', { name: 'plans' });
    await write('ada', 'POST', '/repos/ada/app/issues', { title: 'F zebra' });
    for (const title of ['G zebra', 'H zebra']) await write('ada', 'POST', '/repos/ada/plans/issues', { title });
    await waitForTitles('zebra', ['F', 'G', 'H'], 'bob');
    const stalled = vi
      .spyOn(fixture.get('search', Indexer), 'index')
      .mockRejectedValue(new UnavailableError('Stalled'));
    const countFor = async (login) => (await search('zebra', login, { per_page: 1, page: 5 })).data.total_count;

    await write('ada', 'PATCH', '/repos/ada/plans', { private: true });
    expect([await findTitles('zebra', 'bob'), await countFor('bob'), await countFor('admin')]).toEqual([['F'], 1, 1]);
    expect((await as('bob').get('/api/v1/search?q=zebra&limit=1')).body).toMatchObject({ total: 1, nextCursor: null });
    await expect(search('repo:ada/plans', 'bob')).rejects.toMatchObject({ status: 422 });
    await write('ada', 'PUT', '/repos/ada/plans/collaborators/bob', { permission: 'pull' });
    expect([await countFor('bob'), await countFor('ada')]).toEqual([3, 3]);
    await write('ada', 'DELETE', '/repos/ada/plans/collaborators/bob');
    expect(await countFor('bob')).toBe(1);
    stalled.mockRestore();
  });
});

describe('the search of everything', () => {
  const ERROR = 'error TS2739: Type Basket is missing properties';
  async function fail(repo, location) {
    await fixture.api.report({ repo, status: 'failure', runId: 1, message: 'The compiler gave up' });
    const { body } = await fixture.api.post(
      `/api/v1/logs?repo=${repo}&runId=1`,
      `Using turbopack\n${location}: ${ERROR}`,
    );
    return { diagnosisId: body.failureId, ticket: await fixture.api.waitForDiscussedTicket(repo) };
  }
  const waitForKinds = (q, kinds) =>
    eventually(async () => expect((await searchAll(q)).body.items.map(({ kind }) => kind).sort()).toEqual(kinds));
  let earlier, later;
  beforeAll(async () => {
    earlier = await fail('shop/web', 'src/a.ts(1,2)');
    later = await fail('shop/api', 'lib/b.ts(30,4)');
    await waitForKinds('TS2739', ['diagnosis', 'diagnosis', 'issue', 'issue', 'ticket', 'ticket']);
  });

  it('leads to the comment that matches, with a snippet', async () => {
    expect((await searchAll('exit')).body.items).toMatchObject([
      {
        ...{ kind: 'issue', id: 'ada/app#2', state: 'closed' },
        url: expect.stringMatching(/\/repos\/ada\/app\/issues\/2#issuecomment-\d+$/),
        snippet: [
          { text: 'It crashes on ', isMatch: false },
          { text: 'exit', isMatch: true },
        ],
      },
    ]);
  });

  it('filters, pages, and refuses an unknown qualifier', async () => {
    await waitForKinds('turbopack repo:shop/web', ['diagnosis']);
    await waitForKinds('"gave up" org:shop is:open', ['ticket', 'ticket']);
    expect((await searchAll('TS2739', '&kind=ticket')).body.total).toBe(2);
    expect(new Set((await as('ada').all('/api/v1/search?q=TS2739', 4)).map(({ id }) => id)).size).toBe(6);
    expect(await searchAll('colour:red')).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining('colour') },
    });
  });

  it('finds a new message of a ticket that is already red', async () => {
    await fixture.api.report({ repo: 'shop/cron', status: 'failure', message: 'walrus' });
    await waitForKinds('walrus is:ticket', ['ticket']);
    await fixture.api.report({ repo: 'shop/cron', status: 'failure', message: 'narwhal' });
    await waitForKinds('narwhal is:ticket', ['ticket']);
  });

  it('finds earlier failures with the same error, and their discussion', async () => {
    const getSimilar = async ({ diagnosisId }) =>
      (await as('ada').get(`/api/v1/diagnoses/${diagnosisId}/similar`)).body;
    const { number } = earlier.ticket.discussion;
    expect(await getSimilar(later)).toMatchObject({
      failures: [
        { id: earlier.diagnosisId, discussionUrl: `${PUBLIC_URL}/repos/crowsnest/incidents/issues/${number}` },
      ],
      threads: [{ id: `crowsnest/incidents#${number}` }],
    });
    expect((await getSimilar(earlier)).failures).toEqual([]);
  });

  it('leaves everything else working without the service, and then gets existing data from a rebuild', async () => {
    await fixture.stop('search');
    await fixture.start();
    await write('ada', 'POST', '/repos/ada/app/issues', { title: 'I meanwhile' });
    await fail('shop/late', 'c.ts(1,1)');
    expect((await fixture.api.get('/readyz')).status).toBe(200);
    expect(await searchAll('crash')).toMatchObject({ status: 503, body: { code: 'service-not-configured' } });

    await discardSearchIndex(fixture.host.settings);
    await fixture.start('search');
    await waitForRebuild();
    await waitForKinds('meanwhile OR (TS2739 repo:shop/web)', ['diagnosis', 'issue', 'ticket']);
  });
});
