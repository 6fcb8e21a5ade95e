/** Momentum under a login with few rights, in a database that it shares. */
import { randomBytes } from 'node:crypto';
import { Cleanup, testCluster } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import pg from 'pg';
import { MomentumFixture } from '../testing/momentum-fixture';
import { Database } from './database';
import { prepareForLoad } from './dump';

const cleanup = new Cleanup();
const { postgresUrl } = testCluster();
/** Only PostgreSQL needs to be real here. */
const EMBEDDED_BUS_AND_TABLES = { KAFKA_BROKERS: '', DYNAMODB_ENDPOINT: '', DYNAMODB_REGION: '' };
let admin, login, name, databaseUrl;

async function connectAsAdmin(database) {
  const client = new pg.Client(`${postgresUrl}/${database}`);
  await client.connect();
  return client;
}

const server = await connectAsAdmin('postgres');
const version = Number((await server.query('SHOW server_version_num')).rows[0].server_version_num);
for (const role of ['crowsnest_user', 'anon', 'authenticated'])
  await server.query(
    `DO $$ BEGIN CREATE ROLE ${role}; EXCEPTION WHEN duplicate_object OR unique_violation THEN END $$`,
  );
await server.end();

// The login's name needs quotes, and has a dot, at which TypeORM would split the name of a schema.
beforeEach(async () => {
  name = `Test.${randomBytes(5).toString('hex')}`;
  login = pg.escapeIdentifier(name);
  const maintenance = await connectAsAdmin('postgres');
  await maintenance.query(`CREATE ROLE ${login} LOGIN PASSWORD 'secret'`);
  await maintenance.query(`CREATE DATABASE ${login}`).finally(() => maintenance.end());
  admin = await connectAsAdmin(name);
  cleanup.add(() => admin.end());
  databaseUrl = Object.assign(new URL(`${postgresUrl}/${name}`), { username: name, password: 'secret' }).href;
});
afterEach(() => cleanup.run());

const grantUsualRights = () =>
  admin.query(`GRANT crowsnest_user TO ${login}; GRANT CREATE ON SCHEMA public TO ${login}`);
const start = (url = databaseUrl) => MomentumFixture.start(cleanup, { ...EMBEDDED_BUS_AND_TABLES, DATABASE_URL: url });
const listRadars = async ({ admin: api }) => (await api.all('/api/v1/radars')).map((radar) => radar.name);
const getReadiness = async ({ service }) => (await fetch(`${service.gateway.serviceUrl}/readyz`)).status;
const findSchemas = async () =>
  (await admin.query("SELECT schemaname FROM pg_tables WHERE tablename = 'radars' ORDER BY 1")).rows.map(
    ({ schemaname }) => schemaname,
  );

async function getRefusal(url = databaseUrl) {
  const error = await Database.open({ momentum: { databaseUrl: url }, dataDir: '' }).then(
    (database) => database.close(),
    (error) => error,
  );
  expect(error?.name).toBe('SetupError');
  return error.message;
}

const applyRemedy = (message) => admin.query(/run: (.*)$/.exec(message)[1]);

async function expectToServe(fixture) {
  expect((await fixture.admin.post('/api/v1/radars', { name: 'Mine' })).status).toBe(201);
  expect([await listRadars(fixture), await getReadiness(fixture)]).toEqual([['Mine'], 200]);
}

describe('the schema', () => {
  beforeEach(grantUsualRights);

  it("is the login's own if it has one, whatever the schema public holds", async () => {
    await admin.query(`CREATE SCHEMA AUTHORIZATION ${login}; CREATE TABLE radars (id int); CREATE TABLE migrations ()`);
    await expectToServe(await start());
    expect(await findSchemas()).toEqual([name, 'public']);
  });

  it("keeps the data that the first release stored in the login's own schema", async () => {
    await admin.query(`CREATE SCHEMA AUTHORIZATION ${login}`);
    const released = await Database.openWithoutMigrating({ momentum: { databaseUrl }, dataDir: '' });
    await prepareForLoad(released, 7).finally(() => released.close());
    await admin.query(`REVOKE USAGE ON SCHEMA ${login} FROM crowsnest_user;
      INSERT INTO ${login}.repositories (owner, name, created_at, last_wanted_at) VALUES ('acme', 'old', now(), 'infinity')`);

    const fixture = await start();
    expect(await fixture.admin.all('/api/v1/repositories?repo=acme/old')).toMatchObject([{ fullName: 'acme/old' }]);
    await expectToServe(fixture);
    expect(await findSchemas()).toEqual([name]);
  });

  it('stays where the data is when an earlier schema appears on the search path', async () => {
    const fixture = await start();
    await expectToServe(fixture);
    await admin.query(`CREATE SCHEMA AUTHORIZATION ${login}; CREATE TABLE ${login}.users ()`);
    expect(await listRadars(fixture)).toEqual(['Mine']);
    await fixture.service.restart();
    expect([await listRadars(fixture), await findSchemas()]).toEqual([['Mine'], ['public']]);
  });

  it('can be set in the URL, as the refusal of a name clash advises', async () => {
    await admin.query('CREATE TABLE users (id int)');
    const [, statement, parameter] = /already has users.* run (.*;) and add (\S+) to/.exec(await getRefusal());
    await admin.query(statement);
    await expectToServe(await start(`${databaseUrl}?${parameter}`));
    expect(await findSchemas()).toEqual(['crowsnest']);
  });

  it('is reported if it does not exist', async () => {
    expect(await getRefusal(`${databaseUrl}?options=-csearch_path=absent`)).toContain('search path (absent)');
  });
});

describe('a missing right', () => {
  it('stops the start, with statements that fix everything at once', async () => {
    await admin.query(`REVOKE ALL ON SCHEMA public FROM PUBLIC; GRANT USAGE ON SCHEMA public TO ${login}`);
    const refusal = await getRefusal();
    expect(refusal).toMatch(/may not SET ROLE .* may not create tables .* crowsnest_user may not use the schema/);
    await applyRemedy(refusal);
    await expectToServe(await start());
  });

  (version >= 160_000 ? it : it.skip)('includes the SET option (needs PostgreSQL 16 or later)', async () => {
    await grantUsualRights();
    await admin.query(`GRANT crowsnest_user TO ${login} WITH SET FALSE`);
    const refusal = await getRefusal();
    expect(refusal).toContain(`GRANT crowsnest_user TO ${login} WITH SET TRUE;`);
    await applyRemedy(refusal);
    await expectToServe(await start());
  });

  (version >= 160_000 ? it : it.skip)('is granted by a login that may (needs PostgreSQL 16 or later)', async () => {
    await grantUsualRights();
    // This is what the login that has created a role is given.
    await admin.query(`GRANT crowsnest_user TO ${login} WITH ADMIN TRUE, INHERIT FALSE, SET FALSE`);
    await expectToServe(await start());
  });

  it('includes owning the tables, without which their rows would seem to be gone', async () => {
    await grantUsualRights();
    await (await start()).service.stop();
    await admin.query(`CREATE ROLE "${name}.owner"; REASSIGN OWNED BY ${login} TO "${name}.owner"`);
    const refusal = await getRefusal();
    expect(refusal).toContain("must own Crowsnest's tables");
    await applyRemedy(refusal);
    await expectToServe(await start());
  });

  it.each([
    ['the role', () => `REVOKE crowsnest_user FROM ${login}`],
    ['the schema', () => 'REVOKE USAGE ON SCHEMA public FROM PUBLIC'],
    ['a table', () => 'REVOKE INSERT ON radars FROM crowsnest_user'],
  ])('to %s makes a running service unready until it is granted', async (_, revoke) => {
    await grantUsualRights();
    const fixture = await start();
    await admin.query(revoke());
    expect([await getReadiness(fixture), (await fixture.admin.post('/api/v1/radars', { name: 'No' })).status]).toEqual([
      503, 503,
    ]);
    await applyRemedy(await fixture.database.describeMissingRights());
    await expectToServe(fixture);
  });
});
