import { EmbeddedPostgres } from '@crowsnest/embedded';
import { DataFolder, type Settings } from '@crowsnest/settings';
import { errorCode, errorMessage, SetupError } from '@crowsnest/utils';
import pRetry from 'p-retry';
import pg from 'pg';
import type { Logger } from 'pino';
import { DataSource } from 'typeorm';
import { ENTITIES } from './entities';
import { MIGRATIONS } from './migrations';
import { findSchema } from './schema';
import { isServerStarting } from './transient-errors';

export interface Connection {
  readonly source: DataSource;
  /** Present unless `DATABASE_URL` is set. */
  readonly embedded?: EmbeddedPostgres;
}

const NO_SUCH_DATABASE = '3D000';
const START_WAIT_SECONDS = 20;

const COMMON_OPTIONS = {
  type: 'postgres',
  entities: ENTITIES,
  migrations: MIGRATIONS,
  parseInt8: true,
  installExtensions: false,
  applicationName: 'crowsnest',
} as const;

export type DatabaseSettings = Pick<Settings, 'momentum' | 'dataDir'>;

export async function connect(
  { momentum: { databaseUrl: url }, dataDir }: DatabaseSettings,
  logger?: Logger,
): Promise<Connection> {
  const path = new DataFolder(dataDir).getPath('postgres');
  const embedded = url ? undefined : await EmbeddedPostgres.open(path, ({ message }) => logger?.error(message));
  let source: DataSource | undefined;
  try {
    source = await (embedded ? connectToEmbedded(embedded) : connectToServer(url as string));
    await selectSchema(source);
    return { source, embedded };
  } catch (error) {
    await source?.destroy();
    await embedded?.close();
    throw error;
  }
}

/** TypeORM assumes the first schema on the search path, which need not be the one that holds the tables. */
async function selectSchema({ driver, manager }: DataSource): Promise<void> {
  const schema = await findSchema(manager);
  Object.assign(driver, { schema, searchSchema: schema });
}

function connectToEmbedded({ stream }: EmbeddedPostgres): Promise<DataSource> {
  // The embedded engine has one session, so a pool of one connection serializes all transactions.
  const singleSession = { poolSize: 1, connectTimeoutMS: 10_000, extra: { idleTimeoutMillis: 0, stream } };
  const login = { username: 'postgres', database: 'postgres', ssl: false };
  return new DataSource({ ...COMMON_OPTIONS, ...singleSession, ...login }).initialize();
}

/** Waits for a server that is starting at the same time as Crowsnest. */
function connectToServer(url: string): Promise<DataSource> {
  const attempt = (): Promise<DataSource> =>
    connectOrCreate(url).catch((cause: unknown) => {
      throw new SetupError(`Cannot use PostgreSQL: ${errorMessage(cause)}. Check DATABASE_URL.`, { cause });
    });
  return pRetry(attempt, {
    retries: START_WAIT_SECONDS,
    minTimeout: 1_000,
    factor: 1,
    shouldRetry: ({ error }) => isServerStarting(error.cause),
  });
}

async function connectOrCreate(url: string): Promise<DataSource> {
  // The client enforces the query timeout, because a server that has stopped responding cannot.
  const options = { ...COMMON_OPTIONS, url, poolSize: 10, connectTimeoutMS: 5_000, extra: { query_timeout: 60_000 } };
  try {
    return await new DataSource(options).initialize();
  } catch (error) {
    if (errorCode(error) !== NO_SUCH_DATABASE) throw error;
    // Another replica may be creating it too. If this user may not create it, the next attempt reports it as missing.
    await createDatabase(url).catch(() => undefined);
    return new DataSource(options).initialize();
  }
}

async function createDatabase(url: string): Promise<void> {
  const maintenance = new URL(url);
  const name = decodeURIComponent(maintenance.pathname.slice(1));
  maintenance.pathname = '/postgres';
  const client = new pg.Client({ connectionString: maintenance.href });
  await client.connect();
  await client.query(`CREATE DATABASE ${pg.escapeIdentifier(name)}`).finally(() => client.end());
}
