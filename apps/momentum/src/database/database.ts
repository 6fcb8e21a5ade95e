import type { Caller } from '@crowsnest/contracts';
import { errorCode, errorMessage, UnavailableError } from '@crowsnest/utils';
import type { Logger } from 'pino';
import type { DataSource, EntityManager } from 'typeorm';
import { connect, type Connection, type DatabaseSettings } from './connect';
import { migrate } from './migrate';
import { describeMissingRights, findMissingRoleRights, findMissingTableRights, USER_ROLE } from './rights';
import { pinSearchPath } from './schema';
import { isTransientQueryError } from './transient-errors';

/** One transaction. On the embedded engine it blocks all others, so keep it short and make no network calls in it. */
export type Sql = EntityManager;

/** SQLSTATE codes: no privilege, no such table (as when its schema may not be used), and no such role to set. */
const MISSING_RIGHT_CODES = new Set(['42501', '42P01', '22023']);
const NOBODY = { id: '00000000-0000-0000-0000-000000000000', role: 'member' } as const;

export class Database {
  /** Until the migrations have run, the role and its rights need not exist. */
  private isMigrated = false;

  private constructor(readonly connection: Connection) {}

  static async openWithoutMigrating(settings: DatabaseSettings, logger?: Logger): Promise<Database> {
    return new Database(await connect(settings, logger));
  }

  static async open(settings: DatabaseSettings, logger?: Logger): Promise<Database> {
    const database = await Database.openWithoutMigrating(settings, logger);
    await migrate(database.connection.source).catch(async (error: unknown) => {
      await database.close();
      throw error;
    });
    database.isMigrated = true;
    return database;
  }

  /** Runs a transaction as the owner of the tables, to whom row-level security does not apply. */
  async asService<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    try {
      return await runTransaction(this.connection.source, work);
    } catch (error) {
      // Row-level security rejects a row with the same code, so the code alone does not tell.
      const mayLackRights = this.isMigrated && MISSING_RIGHT_CODES.has(errorCode(error) ?? '');
      const missing = mayLackRights ? await this.describeMissingRights() : undefined;
      throw missing ? new UnavailableError(missing, { cause: error }) : error;
    }
  }

  asUser<T>(caller: Pick<Caller, 'id' | 'role'>, work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.asService(async (sql) => work(await switchToUser(sql, caller)));
  }

  /** Returns a message that names each missing right and its remedy, or undefined if none is missing. */
  describeMissingRights(): Promise<string | undefined> {
    return runTransaction(this.connection.source, async (sql) => {
      const missing = [...(await findMissingRoleRights(sql)), ...(await findMissingTableRights(sql))];
      return missing.length > 0 ? describeMissingRights(missing) : undefined;
    });
  }

  /** Throws unless a query can run as users' queries do. */
  async probeAsUser(): Promise<void> {
    await this.asUser(NOBODY, (sql) => sql.query('SELECT FROM radars LIMIT 1'));
  }

  /** PGlite has no autovacuum. */
  async vacuum(): Promise<void> {
    const { source, embedded } = this.connection;
    if (!embedded) return;
    const tables = await source.query<{ name: string }[]>(
      'SELECT relid::regclass::text AS name FROM pg_stat_user_tables',
    );
    // Vacuum one table at a time, so that other transactions can run in between.
    for (const { name } of tables) await source.query(`VACUUM ANALYZE ${name}`);
    await source.query('CHECKPOINT');
  }

  async close(): Promise<void> {
    await this.connection.source.destroy();
    await this.connection.embedded?.close();
  }
}

async function runTransaction<T>(source: DataSource, work: (sql: Sql) => Promise<T>): Promise<T> {
  const runner = source.createQueryRunner();
  // Whatever prevents a connection (the network, TLS, a password, a full pool) is not the fault of the work.
  await runner.connect().catch(throwUnavailable);
  try {
    return await runner.manager.transaction(async (sql) => {
      await pinSearchPath(sql);
      return work(sql);
    });
  } catch (error) {
    // TypeORM releases a query runner as soon as its connection fails.
    if (runner.isReleased || isTransientQueryError(error)) throwUnavailable(error);
    throw error;
  } finally {
    await runner.release();
  }
}

function throwUnavailable(cause: unknown): never {
  throw new UnavailableError(`PostgreSQL is unavailable: ${errorMessage(cause)}`, { cause });
}

/** Applies the caller's row-level security policies for the rest of the transaction. */
export async function switchToUser(sql: Sql, { id, role }: Pick<Caller, 'id' | 'role'>): Promise<Sql> {
  await sql.query(
    `SELECT set_config('role', $1, true), set_config('crowsnest.user_id', $2, true), set_config('crowsnest.is_admin', $3, true)`,
    [USER_ROLE, id, String(role === 'admin')],
  );
  return sql;
}

/** Undoes `switchToUser`. */
export async function switchToService(sql: Sql): Promise<void> {
  await sql.query('SET LOCAL role TO DEFAULT');
}

/**
 * Serializes rows as one parameter for `jsonb_to_recordset`. PostgreSQL rejects NUL and lone surrogates, so they are
 * cleaned out.
 */
export function toJsonParameter(rows: unknown): string {
  return JSON.stringify(rows, (_, value: unknown) =>
    typeof value === 'string' ? value.replaceAll('\0', '').toWellFormed() : value,
  );
}
