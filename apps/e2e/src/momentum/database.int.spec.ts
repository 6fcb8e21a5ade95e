import { Database, migrate } from '@crowsnest/momentum';
import { Cleanup, engineEnvironment, onCluster, openTestHost } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from '@jest/globals';
import { Observatory } from './observatory';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

describe('migrations', () => {
  it('go up, down and up again, for replicas that start at once, and match the entities', async () => {
    const { settings } = await openTestHost(cleanup, engineEnvironment());
    const replicas = await Promise.all(Array.from({ length: onCluster ? 3 : 1 }, () => Database.open(settings)));
    for (const replica of replicas) cleanup.add(() => replica.close());
    const { source } = replicas[0].connection;
    const describeSchema = async () =>
      (
        await source.query(`SELECT table_name || '.' || column_name AS part FROM information_schema.columns WHERE table_schema = 'public'
        UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' UNION SELECT tablename || qual FROM pg_policies ORDER BY 1`)
      ).map(({ part }) => part);

    const whole = await describeSchema();
    for (const { tableName, columns } of source.entityMetadatas) {
      expect(whole.filter((part) => part.startsWith(`${tableName}.`)).sort()).toEqual(
        columns.map(({ databaseName }) => `${tableName}.${databaseName}`).sort(),
      );
    }
    for (const migration of source.migrations) await migration.up({ query: (text) => source.query(text) });
    for (let left = source.migrations.length; left > 0; left--)
      await migrate(source, (executor) => executor.undoLastMigration());
    expect((await describeSchema()).filter((part) => !part.includes('migrations'))).toEqual([]);
    await migrate(source);
    expect(await describeSchema()).toEqual(whole);
  });
});

describe('retention, by an injected clock', () => {
  it('keeps metrics for 90 days, releases for good, and a repository for 90 days off every radar', async () => {
    const world = await Observatory.open(cleanup);
    const { api, radar, track } = await world.watcher();
    const [kept, dropped] = [
      world.github.addRepo({ releases: [{ id: 1, tag: 'v1', publishedAt: '2020-01-01T00:00:00Z' }] }),
      world.github.addRepo(),
    ];
    for (const { id } of [kept, dropped]) await track(id);
    const csv = ['date,repo,stars', ...[-91, -90].map((days) => `${world.date(days)},${kept.name},900`)].join('\n');
    expect((await world.admin.post('/api/v1/star-metrics/import', csv)).body).toMatchObject({
      rows: 1,
      skipped: 1,
      message: expect.stringContaining('CROWSNEST_METRIC_RETENTION_DAYS'),
    });
    await api.send('DELETE', `${radar}/repos/${dropped.id}`);

    const after = async (days) => {
      world.pass({ days });
      await world.sweep();
      const lengths = ['stars', 'issues', 'releases'].map(
        async (name) => (await api.all(`/api/v1/repositories/${kept.id}/${name}`)).length,
      );
      return [
        ...(await Promise.all(lengths)),
        (await api.all('/api/v1/repositories')).length,
        (await world.query('SELECT * FROM repo_cache')).length,
      ];
    };
    expect([await after(0), await after(7), await after(83), await after(2)]).toEqual([
      [2, 1, 1, 2, 2],
      [1, 1, 1, 2, 2],
      [1, 1, 1, 2, 0],
      [0, 0, 1, 1, 0],
    ]);
  });
});
