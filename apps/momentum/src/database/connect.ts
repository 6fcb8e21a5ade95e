import { EmbeddedPostgres } from '@crowsnest/embedded';
import { errorCode, errorMessage, sleep, assertFormatSupported, SetupError } from '@crowsnest/utils';
import { DataFolder, type Settings } from '@crowsnest/settings';
import pg from 'pg';
import { DataSource, MigrationExecutor, type EntityManager } from 'typeorm';
import { ENTITIES } from './entities';
import { MIGRATIONS } from './migrations';

export interface Connection {
  readonly source: DataSource;
  /** Unless `DATABASE_URL` is set. */
  readonly embedded?: EmbeddedPostgres;
}

const NO_SUCH_DATABASE = '3D000';
const STARTING_UP = '57P03';
const START_WAIT_SECONDS = 20;
/** Any number that nothing else in the database locks. */
const MIGRATION_LOCK = 7_301_001;

const COMMON = {
  type: 'postgres',
  entities: ENTITIES,
  migrations: MIGRATIONS,
  parseInt8: true,
  installExtensions: false,
  applicationName: 'crowsnest',
} as const;

export async function connect({
  momentum: { databaseUrl: url },
  dataDir,
}: Pick<Settings, 'momentum' | 'dataDir'>): Promise<Connection> {
  if (url) return { source: await connectToServer(url) };
  const embedded = await EmbeddedPostgres.open(new DataFolder(dataDir).pathOf('postgres'));
  // The pool's queue is the lock on the one session.
  const single = { poolSize: 1, connectTimeoutMS: 10_000, extra: { idleTimeoutMillis: 0, stream: embedded.stream } };
  return {
    source: await new DataSource({
      ...COMMON,
      ...single,
      username: 'postgres',
      database: 'postgres',
      ssl: false,
    }).initialize(),
    embedded,
  };
}

/** Replicas that start together take turns. */
export async function migrate(
  source: DataSource,
  step = (executor: MigrationExecutor): Promise<unknown> => executor.executePendingMigrations(),
): Promise<void> {
  const runner = source.createQueryRunner();
  try {
    await runner.startTransaction();
    await runner.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
    assertFormatSupported("Momentum's database", await formatOf(runner.manager), MIGRATIONS.length);
    await step(new MigrationExecutor(source, runner));
    await runner.commitTransaction();
  } catch (error) {
    await runner.rollbackTransaction().catch(() => undefined);
    throw error instanceof SetupError ? error : new SetupError(`Cannot migrate PostgreSQL: ${errorMessage(error)}`);
  } finally {
    await runner.release();
  }
}

/** How many migrations it has had. */
export async function formatOf(sql: EntityManager): Promise<number> {
  const [found] = await sql.query<unknown[]>(
    "SELECT FROM pg_tables WHERE schemaname = current_schema AND tablename = 'migrations'",
  );
  return found ? (await sql.query<unknown[]>('SELECT FROM migrations')).length : 0;
}

/** The server may be starting at the same time as we are. */
async function connectToServer(url: string): Promise<DataSource> {
  // A client-side limit, since a server that has gone silent enforces none.
  const options = { ...COMMON, url, poolSize: 10, connectTimeoutMS: 5_000, extra: { query_timeout: 60_000 } };
  let hasCreated = false;
  for (let waited = 0; ; waited++) {
    try {
      return await new DataSource(options).initialize();
    } catch (error) {
      const code = errorCode(error) ?? '';
      if (code === NO_SUCH_DATABASE && !hasCreated) {
        hasCreated = true;
        // Another replica may be doing the same. If nobody may, the next try says what is missing.
        await createDatabase(url).catch(() => undefined);
      } else if ((code === STARTING_UP || /^E[A-Z_]+$/.test(code)) && waited < START_WAIT_SECONDS) {
        await sleep(1_000);
      } else {
        throw new SetupError(`Cannot use PostgreSQL: ${errorMessage(error)}. Check DATABASE_URL.`);
      }
    }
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
