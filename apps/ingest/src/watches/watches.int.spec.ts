import { Cleanup, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { IngestFixture } from '../testing/ingest-fixture';

const cleanup = new Cleanup();
let fixture, api, github;
beforeAll(async () => void ({ api, github } = fixture = await IngestFixture.start(cleanup)));
afterAll(() => cleanup.run());

afterEach(async () => {
  for (const { id } of await api.all('/api/v1/watches')) await api.send('DELETE', `/api/v1/watches/${id}`);
  expect(github.schemaErrors).toEqual([]);
});

async function poll(times) {
  for (let count = 0; count < times; count++) await fixture.poll();
}

describe('adding a watch', () => {
  it.each([
    ['acme/api/x y', 400],
    ['', 400],
    ['acme/a*', 400],
    ['../x', 400],
    ['ACME', 409],
  ])('of "%s" gets %i', async (target, status) => {
    await api.post('/api/v1/watches', { target: 'acme/*' });
    expect((await api.post('/api/v1/watches', { target })).status).toBe(status);
  });
});

describe('the polls after the first', () => {
  let repo;
  beforeEach(async () => {
    const owner = uniqueName('org');
    fixture.service.clock.advance({ minutes: 61 });
    repo = github.addRepo({ name: `${owner}/api` });
    github.addRun(repo, 'success');
    expect((await api.post('/api/v1/watches', { target: owner })).status).toBe(201);
    await fixture.poll();
  });

  it('cost nothing while nothing happens', async () => {
    const [charged, calls] = [github.charged, github.calls.length];
    await poll(3);
    expect([github.charged - charged, github.calls.length - calls]).toEqual([0, 6]);
  });

  it('list each run that they report among the recent deliveries', async () => {
    const runs = [github.addRun(repo, 'failure'), github.addRun(repo, 'failure')];
    await poll(2);
    const listed = (await api.all(`/api/v1/deliveries?repo=${repo.name}`)).filter(({ via }) => via === 'watch');
    expect(listed).toMatchObject([
      ...runs.toReversed().map(({ id }) => ({ status: 'failure', runUrl: expect.stringContaining(`/runs/${id}`) })),
      { outcome: 'accepted', status: 'success', workflowName: 'CI' },
    ]);
  });

  it("give up on a cancelled run's jobs after five polls", async () => {
    repo.brokenActions = { route: /jobs$/, status: 200 };
    github.addRun(repo, 'cancelled');
    const asks = [];
    for (let count = 0; count < 7; count++) {
      const calls = github.calls.length;
      await fixture.poll();
      asks.push(github.calls.slice(calls).some((call) => call.endsWith('/jobs')));
    }
    expect(asks).toEqual([true, true, true, true, true, false, false]);
  });
});
