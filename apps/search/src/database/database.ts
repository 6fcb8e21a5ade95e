import { EmbeddedPostgres } from '@crowsnest/embedded';
import { DataFolder, type Settings } from '@crowsnest/settings';
import { errorCode, errorMessage, isTransientPostgresError, UnavailableError } from '@crowsnest/utils';
import pg from 'pg';
import type { Logger } from 'pino';
import { dropTables, findSchemaName, prepareSchema } from './schema';

/** One transaction. On the embedded engine it blocks all others, momentum's too, so keep it short. */
export interface Sql {
  query<Row extends object>(text: string, parameters?: readonly unknown[]): Promise<Row[]>;
}

type DatabaseSettings = Pick<Settings, 'momentum' | 'dataDir'>;

/** The key of an advisory lock. Any number that nothing else in the database uses will do. */
const WRITE_LOCK = 7_301_002;
/** SQLSTATE codes: no privilege, and no such table. */
const SCHEMA_NOT_READY_CODES = new Set(['42501', '42P01']);

/** The index's schema in PostgreSQL. It is prepared on first use, so that the start never waits for it or fails with it. */
export class Database {
  private schema: Promise<string> | undefined;

  private constructor(
    private readonly pool: pg.Pool,
    private readonly embedded?: EmbeddedPostgres,
  ) {
    // The pool drops an idle connection that fails, and would otherwise throw.
    pool.on('error', () => undefined);
    pool.on('connect', (client) => client.on('error', () => undefined));
  }

  static async open({ momentum: { databaseUrl }, dataDir }: DatabaseSettings, logger?: Logger): Promise<Database> {
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    const common = { application_name: 'crowsnest', types, connectionTimeoutMillis: 10_000 };
    if (databaseUrl)
      return new Database(new pg.Pool({ ...common, connectionString: databaseUrl, query_timeout: 60_000 }));
    const path = new DataFolder(dataDir).getPath('postgres');
    const embedded = await EmbeddedPostgres.open(path, ({ message }) => logger?.error(message));
    const login = { user: 'postgres', database: 'postgres', ssl: false };
    return new Database(
      new pg.Pool({ ...common, ...login, max: 1, idleTimeoutMillis: 0, stream: embedded.stream }),
      embedded,
    );
  }

  get isEmbedded(): boolean {
    return this.embedded !== undefined;
  }

  async read<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.transaction(work, await this.prepare());
  }

  /** Writes take turns, also between replicas, so each sees all that the one before it wrote. */
  async write<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.transaction(work, await this.prepare(), true);
  }

  async ping(): Promise<void> {
    await this.pool.query('SELECT');
  }

  async discard(): Promise<void> {
    await this.transaction(dropTables, await this.transaction(findSchemaName), true);
  }

  async close(): Promise<void> {
    await this.pool.end();
    await this.embedded?.close();
  }

  private prepare(): Promise<string> {
    return (this.schema ??= this.transaction(findSchemaName)
      .then((schema) => this.transaction((sql) => prepareSchema(sql, schema), schema, true).then(() => schema))
      .catch((error: unknown) => {
        this.schema = undefined;
        throw error;
      }));
  }

  private async transaction<T>(work: (sql: Sql) => Promise<T>, schema?: string, isWrite = false): Promise<T> {
    const client = await this.pool.connect().catch(throwUnavailable);
    const begin = [
      'BEGIN',
      // A setting for the whole session would not survive a connection pooler.
      schema && `SET LOCAL search_path = ${pg.escapeIdentifier(schema)}, pg_temp; SET LOCAL jit = off`,
      isWrite && `SELECT pg_advisory_xact_lock(${WRITE_LOCK})`,
    ];
    try {
      await client.query(begin.filter(Boolean).join('; '));
      const result = await work({
        query: async <Row extends object>(text: string, parameters?: readonly unknown[]) =>
          (await client.query<Row>(text, parameters?.slice())).rows,
      });
      await client.query('COMMIT');
      client.release();
      return result;
    } catch (error) {
      // Closing the connection ends its transaction, whatever state it is in.
      client.release(true);
      if (SCHEMA_NOT_READY_CODES.has(errorCode(error) ?? '')) this.schema = undefined;
      else if (!isTransientPostgresError(error)) throw error;
      return throwUnavailable(error);
    }
  }
}

/** Makes the next start of the search service build its index anew. */
export async function discardSearchIndex(settings: DatabaseSettings): Promise<void> {
  const database = await Database.open(settings);
  await database.discard().finally(() => database.close());
}

function throwUnavailable(cause: unknown): never {
  throw new UnavailableError(`PostgreSQL is unavailable: ${errorMessage(cause)}`, { cause });
}
