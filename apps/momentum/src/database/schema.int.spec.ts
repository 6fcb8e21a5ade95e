import { Cleanup, onCluster, openTestHost } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { Database } from './database';
import { dumpDatabase } from './dump';
import { migrate } from './migrate';
import { MIGRATIONS } from './migrations';
import { USER_PRIVILEGES } from './rights';

const cleanup = new Cleanup();
let database, source;
beforeEach(async () => {
  const { settings } = await openTestHost(cleanup);
  database = await Database.openWithoutMigrating(settings);
  cleanup.add(() => database.close());
  ({ source } = database.connection);
});
afterEach(() => cleanup.run());

const list = async (select) => (await source.query(select)).map((row) => Object.values(row).join(' ')).sort();
const RELATIONS = "pg_class c WHERE relnamespace = 'public'::regnamespace";

describe('the migrations', () => {
  it("leave nothing that Supabase's public roles can reach, and protect every table", async () => {
    for (const role of ['anon', 'authenticated']) {
      await source.query(
        `DO $$ BEGIN CREATE ROLE ${role}; EXCEPTION WHEN duplicate_object OR unique_violation THEN END $$`,
      );
      for (const kind of ['TABLES', 'SEQUENCES', 'FUNCTIONS'])
        await source.query(`ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON ${kind} TO ${role}`);
    }
    await source.query('CREATE TABLE theirs ()');
    await migrate(source);

    expect(await list(`SELECT relname FROM ${RELATIONS} AND relkind IN ('r', 'p') AND NOT relrowsecurity`)).toEqual([
      'theirs',
    ]);
    // A view would bypass row-level security, and anyone may call a new function.
    expect(
      await list(`SELECT relname, acl.grantee::regrole FROM pg_class, aclexplode(relacl) acl
          WHERE relnamespace = 'public'::regnamespace AND acl.grantee NOT IN (relowner, 'crowsnest_user'::regrole)
        UNION SELECT proname, 'anon' FROM pg_proc
          WHERE pronamespace = 'public'::regnamespace AND has_function_privilege('anon', oid, 'EXECUTE')`),
    ).toEqual(['theirs anon', 'theirs authenticated']);
  });

  it('declare all that they create and grant, on which backups and the checks at the start rely', async () => {
    // Here `migrate` only creates the role, because after the last migration it would add any missing grant.
    await migrate(source, async () => undefined);
    await source.runMigrations();
    expect(
      await list(`SELECT relname FROM ${RELATIONS} AND relname <> 'migrations' AND NOT EXISTS (
        SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype IN ('i', 'a') AND relkind = 'S'
        UNION SELECT FROM pg_constraint WHERE conindid = c.oid AND contype IN ('p', 'u'))`),
    ).toEqual(MIGRATIONS.flatMap(({ relations }) => relations).sort());
    expect(
      await list(
        "SELECT table_name, privilege_type FROM information_schema.table_privileges WHERE grantee = 'crowsnest_user'",
      ),
    ).toEqual(
      Object.entries(USER_PRIVILEGES)
        .flatMap(([table, privileges]) => privileges.map((privilege) => `${table} ${privilege}`))
        .sort(),
    );
  });

  it("refuse another application's names, and change nothing", async () => {
    const typeormTable = 'CREATE TABLE migrations (id serial, timestamp bigint, name varchar)';
    for (const [name, create] of [
      ['users', 'CREATE TABLE users (id uuid PRIMARY KEY, deleted_at timestamptz)'],
      ['outbox', 'CREATE VIEW outbox AS SELECT 1 AS position'],
      ['stand_in_ids', 'CREATE SEQUENCE stand_in_ids'],
      ['idx_radars_user', 'CREATE TABLE theirs (id int); CREATE INDEX idx_radars_user ON theirs (id)'],
      ['migrations', 'CREATE TABLE migrations (id serial, migration text, batch int)'],
      [
        'migrations',
        `${typeormTable}; INSERT INTO migrations SELECT n, 1700000000000 + n, n FROM generate_series(1, 50) n`,
      ],
    ]) {
      await source.query(`DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${create}`);
      const before = await list(`SELECT relname, relrowsecurity, relacl FROM ${RELATIONS}`);
      await expect(migrate(source)).rejects.toMatchObject({
        name: 'SetupError',
        message: expect.stringContaining(`schema public already has ${name}, which Crowsnest did not create`),
      });
      expect(await list(`SELECT relname, relrowsecurity, relacl FROM ${RELATIONS}`)).toEqual(before);
    }
  });

  // On a real server, the role is shared with the other tests.
  (onCluster ? it.skip : it)('create the role if the login may, and grant it to the login by name', async () => {
    await source.query('CREATE ROLE app; GRANT CREATE ON SCHEMA public TO app; SET SESSION AUTHORIZATION app');
    await expect(migrate(source)).rejects.toThrow(
      'run: CREATE ROLE crowsnest_user NOLOGIN; GRANT crowsnest_user TO app WITH SET TRUE;',
    );

    await source.query('SET SESSION AUTHORIZATION postgres; ALTER ROLE app CREATEROLE; SET SESSION AUTHORIZATION app');
    const statements = [];
    source.logger.logQuery = (text) => statements.push(text);
    await migrate(source);
    await database.probeAsUser();
    expect(statements).toContain('GRANT crowsnest_user TO app WITH SET TRUE');
    expect(statements.filter((text) => /TO (CURRENT_USER|CURRENT_ROLE|SESSION_USER)/i.test(text))).toEqual([]);
  });
});

describe('a dump', () => {
  it("holds momentum's tables and sequences, and no others", async () => {
    await source.query("CREATE TABLE orders (id serial, card text); INSERT INTO orders (card) VALUES ('secret')");
    await migrate(source);
    await source.query(`INSERT INTO outbox (subject, event) VALUES ('a', 'b');
      INSERT INTO repositories (owner, name, created_at, last_wanted_at) VALUES ('acme', 'api', now(), now())`);
    const names = [];
    await dumpDatabase(
      database,
      () => undefined,
      async (part) => names.push(part.table ?? part.name),
    );
    expect(names.sort()).toEqual(['outbox', 'outbox_position_seq', 'repositories', 'stand_in_ids']);
  });
});
