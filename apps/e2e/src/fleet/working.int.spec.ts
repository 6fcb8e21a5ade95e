import { QueryCommand } from '@aws-sdk/lib-dynamodb';
import { Cleanup, eventually, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { TicketsFixture } from './fleet';

const cleanup = new Cleanup();
let fleet, api, owner;
beforeAll(async () => void ({ api } = fleet = await TicketsFixture.open(cleanup)));
beforeEach(() => void (owner = uniqueName('owner')));
afterAll(() => cleanup.run());

const DAY = 24 * 60;
const patch = (id, body) => api.send('PATCH', `/api/v1/tickets/${id}`, body);
const namesOf = async (query, as = api) =>
  (await as.tickets(`owner=${owner}&${query}`)).map(({ repo }) => repo.split('/')[1]).sort();
async function fail(name, fields) {
  await api.report({ repo: `${owner}/${name}`, status: 'failure', ...fields });
  return api.ticketOf(`${owner}/${name}`);
}

describe('a ticket', () => {
  it('is an item of `to-dos`, which other programs find by repository and status', async () => {
    const { id, repo, createdAt } = await fail('a', { runId: 7 });
    const { documentClient, tablePrefix } = fleet.host.dynamo;
    const having = async (status) => {
      const query = new QueryCommand({
        TableName: `${tablePrefix}to-dos`,
        IndexName: 'repo-status',
        KeyConditionExpression: 'repo = :repo AND #status = :status',
        ExpressionAttributeNames: { '#status': 'status' },
        ExpressionAttributeValues: { ':repo': repo, ':status': status },
      });
      return (await documentClient.send(query)).Items;
    };
    expect(await having('open')).toMatchObject([
      { id, createdAt, fingerprint: repo, occurrenceCount: 1, runId: '7', lastStatus: 'failure' },
    ]);
    await patch(id, { status: 'done' });
    expect([await having('open'), await having('done')]).toMatchObject([[], [{ id }]]);
  });

  it('is assigned, snoozed and found by its filters', async () => {
    const mona = await api.createUser('Mona');
    await api.send('PUT', `/api/v1/policy?repo=${owner}/c`, { team: 'Core' });
    const [a, b] = [
      await fail('a', { message: 'Disk is full' }),
      await fail('b', { source: 'jenkins' }),
      await fail('c'),
    ];
    expect((await patch(a.id, { assignee: '@mona' })).body.assignee).toBe('Mona');
    expect((await patch(b.id, { snoozedUntil: fleet.ago(-60) })).body.snoozedUntil).toBe(fleet.ago(-60));
    const queries = [
      'assignee=MONA',
      'assignee=@me',
      'assignee=@none',
      'snoozed=true',
      'snoozed=false',
      'source=Jenkins',
      'team=core',
      'search=full+disk',
    ];
    await eventually(async () =>
      expect(await Promise.all(queries.map((query) => namesOf(query, mona)))).toEqual([
        ['a'],
        ['a'],
        ['b', 'c'],
        ['b'],
        ['a', 'c'],
        ['b'],
        ['c'],
        ['a'],
      ]),
    );
    fleet.pass(61);
    expect(await namesOf('snoozed=true')).toEqual([]);
    await fleet.fireTimers();
    expect((await api.all(`/api/v1/tickets/${b.id}/history`)).map(({ type }) => type)).toEqual([
      'unsnoozed',
      'snoozed',
      'opened',
    ]);
    expect((await patch(a.id, { assignee: null })).body.assignee).toBeNull();
  });

  it.each([{ assignee: 'nobody-here' }, { assignee: 7 }, { snoozedUntil: 'soon' }, { snoozedUntil: '2020-01-01' }])(
    'refuses %j, and changes nothing',
    async (body) => {
      const ticket = await fail('a');
      expect(await patch(ticket.id, { status: 'done', ...body })).toMatchObject({
        status: 400,
        body: { errors: [{ field: Object.keys(body)[0] }] },
      });
      expect(await api.ticketOf(ticket.repo)).toEqual(ticket);
    },
  );

  it('is resolved with many others, past one that is unknown', async () => {
    const ids = [(await fail('a')).id, 'unknown', (await fail('b')).id];
    expect((await api.send('PATCH', '/api/v1/tickets', { ids, status: 'done', assignee: '@me' })).body).toMatchObject({
      items: Array(2).fill({ status: 'done', assignee: 'admin' }),
      refused: [{ id: 'unknown', code: 'not-found' }],
    });
  });
});

describe('figures', () => {
  let number = 0;
  const run = (name, status, minutesAgo, fields) => ({
    ...{ repo: `${owner}/${name}`, status, workflowName: 'CI', runId: ++number, commit: `c${number}` },
    finishedAt: fleet.ago(minutesAgo),
    ...fields,
  });
  const statsOf = async (query) => (await api.get(`/api/v1/stats?${query}`)).body;

  it('are those of the runs, for a repository, a team and the fleet', async () => {
    const before = await statsOf('days=30');
    await api.send('PUT', `/api/v1/policy?repo=${owner}/*`, { autoResolve: true, team: owner });
    const outage = (start, minutes, fields) => [
      run('a', 'failure', start, fields),
      run('a', 'success', start - minutes, fields),
    ];
    const runs = [
      ...outage(50 * DAY, 600),
      ...outage(9 * DAY, 10),
      ...outage(5 * DAY, 20, { commit: 'flaky' }),
      ...outage(3 * DAY, 60),
      run('a', 'success', 2 * DAY),
      run('b', 'failure', 4 * DAY),
      run('c', 'failure', 2 * DAY),
    ];
    for (const batch of [runs.slice(0, 3), runs.slice(2), runs]) await api.report(batch);
    await api.report(['a', 'b', 'c'].map((name) => run(name, 'success', 500 * DAY, { workflowName: 'Last' })));
    await eventually(async () => {
      const all = await api.all('/api/v1/workflows');
      expect(all.filter(({ repo, workflowName }) => repo.startsWith(owner) && workflowName === 'Last')).toHaveLength(3);
    });

    const timeToRecovery = { count: 3, medianSeconds: 1_200, p90Seconds: 3_120 };
    const flakiest = [{ repo: `${owner}/a`, source: 'custom', workflowName: 'CI', flakes: 1 }];
    const ofRepo = await statsOf(`repo=${owner}/A`);
    expect(ofRepo).toMatchObject({
      runs: 7,
      failures: 3,
      failureRate: 3 / 7,
      episodes: 3,
      episodesPerDay: 0.1,
      timeToRecovery,
      flakiest,
      longestRed: [],
    });
    expect(ofRepo.daily.filter(({ episodes }) => episodes).map(({ date }) => date)).toEqual(
      [9, 5, 3].map((days) => fleet.ago(days * DAY).slice(0, 10)),
    );
    expect(await statsOf(`team=${owner}`)).toMatchObject({
      ...{ runs: 9, failures: 5, episodes: 5, timeToRecovery, flakiest },
      longestRed: [{ repo: `${owner}/b`, seconds: 4 * DAY * 60 }, { repo: `${owner}/c` }],
    });
    expect((await statsOf('days=30')).runs - before.runs).toBe(9);
    expect((await statsOf(`team=${owner}&days=60`)).timeToRecovery.count).toBe(4);

    const { id } = await api.ticketOf(`${owner}/a`);
    expect(await api.all(`/api/v1/tickets/${id}/episodes`, 3)).toMatchObject([
      { number: 4, openedAt: fleet.ago(3 * DAY), resolvedAt: fleet.ago(3 * DAY - 60), failures: 1 },
      ...[3, 2, 1].map((episode) => ({ number: episode })),
    ]);
  });

  it('stay exact for a backfill of many days, while requests race to fold them', async () => {
    await api.send('PUT', `/api/v1/policy?repo=${owner}/*`, { team: owner });
    await api.report(Array.from({ length: 600 }, (_, index) => run(`r${index % 3}`, 'failure', (index % 200) * DAY)));
    await Promise.all([0, 1, 2].flatMap((index) => [api.ticketOf(`${owner}/r${index}`, 200), statsOf('days=400')]));
    expect([
      (await statsOf(`team=${owner}&days=400`)).failures,
      (await statsOf(`repo=${owner}/r1&days=400`)).failures,
    ]).toEqual([600, 200]);
  });

  it.each(['days=0', 'days=401', 'days=many', 'repo=a/b&team=x'])('refuse %s', async (query) => {
    expect((await api.get(`/api/v1/stats?${query}`)).status).toBe(400);
  });
});

describe('a badge', () => {
  const look = async (url) => {
    const answer = await fetch(url);
    return answer.ok
      ? [answer.headers.get('content-type'), /<title>(.*)<\/title>/.exec(await answer.text())[1]]
      : answer.status;
  };
  const svg = (title) => ['image/svg+xml; charset=utf-8', `ci: ${title}`];

  it('shows what its key reaches, with no token, until it is revoked', async () => {
    const { id, url } = (await api.post('/api/v1/badges', { repo: `${owner}/*` })).body;
    await Promise.all([fail('a'), fail('b'), api.waitUntilApplied(`${owner}/green`)]);
    const urls = [
      url,
      ...[`${owner}/a`, `${owner}/green`, `${owner}/new`, 'other/api'].map((repo) => `${url}?repo=${repo}`),
    ];
    expect(await Promise.all(urls.map(look))).toEqual([
      svg('2 failing'),
      svg('failing'),
      svg('passing'),
      svg('no runs'),
      404,
    ]);

    const key = /(\w+)\.svg/.exec(url)[1];
    expect(JSON.stringify(await api.all('/api/v1/badges'))).not.toContain(key);
    expect((await api.as(key).get('/api/v1/tickets')).status).toBe(401);
    expect((await (await api.createUser(uniqueName('user'))).send('DELETE', `/api/v1/badges/${id}`)).status).toBe(403);
    await api.send('DELETE', `/api/v1/badges/${id}`);
    expect(await look(url)).toBe(401);
  });
});
