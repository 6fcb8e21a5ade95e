import { EmbeddedPostgres } from '@crowsnest/embedded';
import { DataFolder, type Settings } from '@crowsnest/settings';
import { assertFormatSupported, errorCode, errorMessage, SetupError } from '@crowsnest/utils';
import pRetry from 'p-retry';
import pg from 'pg';
import type { Logger } from 'pino';
import { DataSource, MigrationExecutor, type EntityManager } from 'typeorm';
import { ENTITIES } from './entities';
import { MIGRATIONS } from './migrations';
import { isServerStarting } from './transient-errors';

export interface Connection {
  readonly source: DataSource;
  /** Present unless `DATABASE_URL` is set. */
  readonly embedded?: EmbeddedPostgres;
}

const NO_SUCH_DATABASE = '3D000';
const START_WAIT_SECONDS = 20;
/** The key of an advisory lock. Any number that nothing else in the database uses will do. */
const MIGRATION_LOCK = 7_301_001;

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
  if (url) return { source: await connectToServer(url) };
  const embedded = await EmbeddedPostgres.open(new DataFolder(dataDir).getPath('postgres'), ({ message }) =>
    logger?.error(message),
  );
  // The embedded engine has one session, so a pool of one connection serializes all transactions.
  const singleSession = {
    poolSize: 1,
    connectTimeoutMS: 10_000,
    extra: { idleTimeoutMillis: 0, stream: embedded.stream },
  };
  return {
    source: await new DataSource({
      ...COMMON_OPTIONS,
      ...singleSession,
      username: 'postgres',
      database: 'postgres',
      ssl: false,
    }).initialize(),
    embedded,
  };
}

/** Runs the pending migrations under a lock, so that replicas can start at the same time. */
export async function migrate(
  source: DataSource,
  step = (executor: MigrationExecutor): Promise<unknown> => executor.executePendingMigrations(),
): Promise<void> {
  const runner = source.createQueryRunner();
  try {
    await runner.startTransaction();
    await runner.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
    assertFormatSupported("Momentum's database", await countAppliedMigrations(runner.manager), MIGRATIONS.length);
    await step(new MigrationExecutor(source, runner));
    await runner.commitTransaction();
  } catch (error) {
    await runner.rollbackTransaction().catch(() => undefined);
    throw error instanceof SetupError ? error : new SetupError(`Cannot migrate PostgreSQL: ${errorMessage(error)}`);
  } finally {
    await runner.release();
  }
}

export async function countAppliedMigrations(sql: EntityManager): Promise<number> {
  const [found] = await sql.query<unknown[]>(
    "SELECT FROM pg_tables WHERE schemaname = current_schema AND tablename = 'migrations'",
  );
  return found ? (await sql.query<unknown[]>('SELECT FROM migrations')).length : 0;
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
