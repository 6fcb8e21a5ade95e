import { randomUUID } from 'node:crypto';
import { Cleanup, eventually, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { MomentumFixture } from '../testing/momentum-fixture';

const cleanup = new Cleanup();
let fixture;
beforeAll(async () => {
  fixture = await MomentumFixture.start(cleanup);
});
afterAll(() => cleanup.run());

it.each([
  ['a source', '/api/v1/radars', (owner) => ({ name: owner, source: { owner } })],
  ['a chart', '/api/v1/charts', (owner) => ({ repos: [`${owner}/a`, `${owner}/b`] })],
])('%s locks repositories in the order of a sync, so that the two cannot deadlock', async (_, path, toBody) => {
  const owner = uniqueName('owner');
  // The order of the rows' ids is the reverse of that of the names, and of GitHub's ids.
  const [firstId, lastId] = [randomUUID(), randomUUID()].sort();
  for (const [name, id] of Object.entries({ a: lastId, b: firstId })) {
    await fixture.query(
      'INSERT INTO repositories (id, github_id, owner, name, created_at, last_wanted_at) VALUES ($1, $2, $3, $4, now(), now())',
      id,
      fixture.github.addRepo({ name: `${owner}/${name}` }).id,
      owner,
      name,
    );
  }

  let answer;
  await fixture.database.asService(async (sql) => {
    await sql.query('SELECT FROM repositories WHERE id = $1 FOR UPDATE', [firstId]);
    answer = fixture.admin.post(path, toBody(owner));
    const [{ pid }] = await sql.query('SELECT pg_backend_pid() AS pid');
    await eventually(async () =>
      expect(
        await fixture.query('SELECT FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))', pid),
      ).toHaveLength(1),
    );
    await sql.query('SELECT FROM repositories WHERE id = $1 FOR UPDATE NOWAIT', [lastId]);
  });
  expect((await answer).status).toBe(201);
});
