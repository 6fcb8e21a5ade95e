import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EmbeddedPostgres } from '@crowsnest/embedded';
import { Cleanup, createTempFolder } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import pg from 'pg';

const cleanup = new Cleanup();
let path, crashes;
beforeEach(async () => {
  const folder = createTempFolder(cleanup);
  [path, crashes] = [join(folder, 'postgres'), []];
});
afterEach(() => cleanup.run());

async function open() {
  const postgres = await EmbeddedPostgres.open(path, ({ message }) => crashes.push(message));
  cleanup.add(() => postgres.close());
  return postgres;
}

async function connect({ stream }) {
  const client = new pg.Client({ stream, user: 'postgres', database: 'postgres', ssl: false });
  await client.on('error', () => undefined).connect();
  return client;
}

describe('the embedded PostgreSQL', () => {
  it('lets the process work during a query, and at its close finishes that query and shuts down', async () => {
    const postgres = await open();
    const client = await connect(postgres);
    const waitingForFile = client.query(`DO $$ BEGIN
      FOR attempt IN 1..600 LOOP
        IF pg_stat_file('signal', true) IS DISTINCT FROM NULL THEN RETURN; END IF;
        PERFORM pg_sleep(0.05);
      END LOOP;
      RAISE 'The timer did not fire during the query';
    END $$`);
    setTimeout(() => writeFileSync(join(path, 'signal'), ''), 100);
    await Promise.all([waitingForFile, postgres.close(), postgres.close()]);

    // The state of the cluster follows a system id and two version numbers in the control file.
    const SHUT_DOWN = 1;
    expect(readFileSync(join(path, 'global/pg_control')).readInt32LE(16)).toBe(SHUT_DOWN);
    expect([existsSync(join(path, 'postmaster.pid')), crashes]).toEqual([false, []]);
    await expect(client.query('SELECT 1')).rejects.toThrow();
    await expect(connect(postgres)).rejects.toThrow('The embedded PostgreSQL is closed');
  });

  it('is shared by all who open it, whose transactions take turns', async () => {
    const [postgres, other] = [await open(), await EmbeddedPostgres.open(path)];
    const [first, second] = [await connect(postgres), await connect(other)];
    await first.query('CREATE TABLE notes (id integer)');
    await first.query('BEGIN; INSERT INTO notes VALUES (1)');
    const inserting = second.query('INSERT INTO notes VALUES ($1)', [2]);
    expect((await first.query('SELECT id FROM notes')).rows).toEqual([{ id: 1 }]);
    await first.end();
    await inserting;
    await other.close();
    expect((await (await connect(postgres)).query('SELECT id FROM notes')).rows).toEqual([{ id: 2 }]);
  });

  it('fails its connection when its thread dies, and recovers for the next one', async () => {
    const postgres = await open();
    const first = await connect(postgres);
    await first.query('CREATE TABLE notes AS SELECT 1 AS id');
    await first.query('BEGIN; INSERT INTO notes VALUES (2)');
    const running = first.query('SELECT pg_sleep(60)').catch(({ message }) => message);
    await postgres.thread.worker.terminate();
    expect(await running).toBe('The embedded PostgreSQL has stopped: its thread exited with code 1');
    expect(crashes).toEqual([await running]);

    expect((await (await connect(postgres)).query('SELECT id FROM notes')).rows).toEqual([{ id: 1 }]);
  });

  it('says why it cannot open a damaged database', async () => {
    await (await EmbeddedPostgres.open(path)).close();
    writeFileSync(join(path, 'global/pg_control'), Buffer.alloc(8_192, 1));
    await expect(open()).rejects.toMatchObject({
      name: 'SetupError',
      message: expect.stringMatching(/^Cannot open .*postgres: .*database files are incompatible/),
    });
  });
});
