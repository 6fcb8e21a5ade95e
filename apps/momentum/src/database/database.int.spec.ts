import { Cleanup, engineEnvironment, onCluster, openTestHost } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { MomentumFixture } from '../testing/momentum-fixture';
import { Database } from './database';
import { migrate } from './migrate';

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

describe('the tables', () => {
  it('reject invalid rows, and compute names and totals', async () => {
    const fixture = await MomentumFixture.start(cleanup);
    const releases = [{ id: 1, tag: 'v1', publishedAt: '2020-01-01T00:00:00Z' }];
    const issues = [{ createdAt: '2027-01-01T00:00:00Z' }];
    for (const repo of [fixture.github.addRepo({ releases, issues }), fixture.github.addRepo()])
      await (await fixture.createRadarOwner()).track(repo.id);
    const [CHECK, UNIQUE, NOT_NULL] = ['23514', '23505', '23502'];
    const again = (table) =>
      `INSERT INTO ${table} SELECT (jsonb_populate_record(t, jsonb_build_object('id', gen_random_uuid()))).* FROM ${table} t`;
    for (const [statement, code] of [
      ["UPDATE users SET github_username = 'two words'", CHECK],
      ["UPDATE users SET github_username = 'same'", UNIQUE],
      ["UPDATE users SET github_id = 'x1'", CHECK],
      ["UPDATE users SET github_id = '1'", UNIQUE],
      ["UPDATE users SET email = 'nobody'", CHECK],
      ['UPDATE repositories SET github_id = 1', UNIQUE],
      ["UPDATE repositories SET name = 'two words'", CHECK],
      ["UPDATE repositories SET owner = ''", CHECK],
      ['UPDATE repositories SET current_stars = -1', CHECK],
      ['UPDATE star_metrics SET star_count = -1', CHECK],
      ["UPDATE star_metrics SET recorded_at = recorded_at + interval '1 hour'", CHECK],
      [again('star_metrics'), UNIQUE],
      ['UPDATE issue_metrics SET open_count = -1', CHECK],
      ['UPDATE issue_metrics SET closed_count = -1', CHECK],
      ['UPDATE issue_metrics SET repository_id = (SELECT id FROM repositories LIMIT 1)', UNIQUE],
      ['UPDATE releases SET tag_name = NULL', NOT_NULL],
      [again('releases'), UNIQUE],
      [again('radar_repos'), UNIQUE],
      ["UPDATE repo_cache SET cached_data = '[]'", CHECK],
    ]) {
      expect([statement, await fixture.query(statement).catch((error) => error.code)]).toEqual([statement, code]);
    }

    await fixture.query("UPDATE repositories SET owner = 'other', name = 'name'");
    await fixture.query('UPDATE issue_metrics SET open_count = 2, closed_count = 3');
    expect(await fixture.query('SELECT DISTINCT full_name, total_count FROM repositories, issue_metrics')).toEqual([
      { full_name: 'other/name', total_count: 5 },
    ]);
  });
});
