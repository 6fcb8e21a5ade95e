import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { EmbeddedPostgres } from '@crowsnest/embedded';
import { Cleanup, createTempFolder, eventually } from '@crowsnest/testing';
import { sleep, UnavailableError } from '@crowsnest/utils';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { Database } from './database';

const cleanup = new Cleanup();
const sockets = new Set();
let folder, postgres, server, database;
/** What the server does with a new connection. */
let handleConnection;

function connectToPostgres(socket) {
  const session = postgres.stream().on('error', () => socket.destroy());
  session.once('connect', () => socket.pipe(session).pipe(socket));
  socket.once('close', () => session.destroy());
  session.connect();
}

/** Sends the protocol's ErrorResponse message in reply to the client's start-up message, and hangs up. */
const rejectWith = (code) => (socket) => {
  const fields = Buffer.from(`SFATAL\0C${code}\0MThe server rejects the connection\0\0`);
  const header = Buffer.from('E\0\0\0\0');
  header.writeInt32BE(4 + fields.length, 1);
  socket.once('data', () => socket.end(Buffer.concat([header, fields])));
};

const listen = () => once(server.listen(join(folder, '.s.PGSQL.5432')), 'listening');
const open = (databaseUrl) => Database.openWithoutMigrating({ momentum: { databaseUrl }, dataDir: folder });
const query = (text, parameters) => database.asService((sql) => sql.query(text, parameters));
const raise = (code) => query(`DO $$ BEGIN RAISE EXCEPTION USING ERRCODE = '${code}'; END $$`);
const getError = (promise) => promise.catch((error) => error);

async function dropConnections() {
  for (const socket of sockets) socket.destroy();
  await eventually(() => expect(database.connection.source.driver.master.totalCount).toBe(0));
}

// The real driver talks to the embedded engine through a Unix socket, which a test can cut.
beforeAll(async () => {
  folder = createTempFolder(cleanup);
  postgres = await EmbeddedPostgres.open(join(folder, 'postgres'));
  cleanup.add(() => postgres.close());
  handleConnection = connectToPostgres;
  server = createServer((socket) => {
    sockets.add(socket.on('error', () => socket.destroy()));
    handleConnection(socket);
  });
  cleanup.add(() => server.close());

  // The socket does not exist yet, as when PostgreSQL and Crowsnest start together.
  const opening = open(`postgres://postgres@/postgres?host=${folder}`);
  await sleep(50);
  await listen();
  database = await opening;
  cleanup.add(() => database.close());
});
afterEach(async () => {
  handleConnection = connectToPostgres;
  if (!server.listening) await listen();
  expect(await query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
});
afterAll(() => cleanup.run());

describe('an outage, which consumers retry', () => {
  it('includes a Unix socket that has disappeared', async () => {
    server.close();
    await dropConnections();
    expect(await getError(query('SELECT 1'))).toMatchObject({
      name: 'UnavailableError',
      message: expect.stringContaining('ENOENT'),
    });
  });

  it.each([
    ['hangs up', (socket) => socket.end()],
    ['is starting up', rejectWith('57P03')],
    ['has too many connections', rejectWith('53300')],
    ['no longer accepts the password', rejectWith('28P01')],
    ['lacks the database', rejectWith('3D000')],
  ])('includes a server that %s', async (_, behaviour) => {
    handleConnection = behaviour;
    await dropConnections();
    await expect(query('SELECT 1')).rejects.toThrow(UnavailableError);
  });

  it('includes a connection that is lost between two queries', async () => {
    const transaction = database.asService(async (sql) => {
      await dropConnections();
      await sql.query('SELECT 1');
    });
    await expect(transaction).rejects.toThrow(UnavailableError);
  });

  it.each(['ECONNRESET', 'EPROTO', 'ERR_SSL_DECRYPTION_FAILED_OR_BAD_RECORD_MAC'])(
    'includes a socket that fails with %s during a query',
    async (code) => {
      const transaction = database.asService(async (sql) => {
        const { stream } = (await sql.queryRunner.connect()).connection;
        stream.write = () => stream.destroy(Object.assign(new Error('The socket failed'), { code }));
        await sql.query('SELECT 1');
      });
      await expect(transaction).rejects.toThrow(UnavailableError);
    },
  );

  it("includes the driver's own time limit", async () => {
    const transaction = database.asService(async (sql) => {
      const client = await sql.queryRunner.connect();
      const { query_timeout } = client.connectionParameters;
      client.connectionParameters.query_timeout = 1;
      const result = sql.query('SELECT pg_sleep(0.05)');
      await result.finally(() => Object.assign(client.connectionParameters, { query_timeout }));
    });
    await expect(transaction).rejects.toThrow('PostgreSQL is unavailable: Query read timeout');
  });

  it.each(['08006', '25006', '25P03', '40001', '40P01', '53100', '55P03', '57014', '57P01', '58030'])(
    'includes SQLSTATE %s',
    (code) => expect(raise(code)).rejects.toThrow(UnavailableError),
  );
});

describe('a bug or a bad record, which must not be retried for ever', () => {
  it.each([
    ['ERR_INVALID_ARG_TYPE', () => Buffer.from(undefined)],
    ['ERR_OUT_OF_RANGE', () => Buffer.alloc(1).readInt8(2)],
    ['ENOENT', () => readFileSync(join(folder, 'missing'))],
  ])("includes %s from the service's own code", async (code, fail) => {
    expect(await getError(database.asService(async () => fail()))).toMatchObject({ code });
  });

  it('includes an error that merely mentions a connection or a timeout', async () => {
    const error = new TypeError("Cannot read properties of undefined (reading 'connectionTimeout')");
    await expect(database.asService(() => Promise.reject(error))).rejects.toBe(error);
  });

  it('includes a parameter that the driver cannot serialize', async () => {
    const parameter = { toPostgres: () => Buffer.from(undefined) };
    expect(await getError(query('SELECT $1::text', [parameter]))).toMatchObject({ code: 'ERR_INVALID_ARG_TYPE' });
  });

  it('includes a query with too many parameters, although its SQLSTATE is in the connection class', async () => {
    expect(await getError(query('SELECT $1::text', ['a', 'b']))).toMatchObject({ code: '08P01' });
  });

  it.each(['22003', '23505', '42601', '42501'])('includes SQLSTATE %s', async (code) => {
    expect(await getError(raise(code))).toMatchObject({ code });
  });
});
