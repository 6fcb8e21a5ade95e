import type { Caller } from '@crowsnest/contracts';
import { errorMessage, UnavailableError } from '@crowsnest/utils';
import type { Logger } from 'pino';
import type { EntityManager } from 'typeorm';
import { connect, migrate, type Connection, type DatabaseSettings } from './connect';
import { isTransientQueryError } from './transient-errors';

/** One transaction. On the embedded engine it blocks all others, so keep it short and make no network calls in it. */
export type Sql = EntityManager;

export class Database {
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
    return database;
  }

  /** Runs a transaction as the owner of the tables, to whom row-level security does not apply. */
  async asService<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    const runner = this.connection.source.createQueryRunner();
    // Whatever prevents a connection (the network, TLS, a password, a full pool) is not the fault of the work.
    await runner.connect().catch(throwUnavailable);
    try {
      return await runner.manager.transaction(work);
    } catch (error) {
      // TypeORM releases a query runner as soon as its connection fails.
      if (runner.isReleased || isTransientQueryError(error)) throwUnavailable(error);
      throw error;
    } finally {
      await runner.release();
    }
  }

  asUser<T>(caller: Caller, work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.asService(async (sql) => work(await switchToUser(sql, caller)));
  }

  /** PGlite has no autovacuum. */
  async vacuum(): Promise<void> {
    const { source, embedded } = this.connection;
    if (!embedded) return;
    const tables = await source.query<{ name: string }[]>(
      "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'",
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

function throwUnavailable(cause: unknown): never {
  throw new UnavailableError(`PostgreSQL is unavailable: ${errorMessage(cause)}`, { cause });
}

/** Applies the caller's row-level security policies for the rest of the transaction. */
export async function switchToUser(sql: Sql, { id, role }: Caller): Promise<Sql> {
  await sql.query(
    `SELECT set_config('role', 'crowsnest_user', true), set_config('crowsnest.user_id', $1, true), set_config('crowsnest.is_admin', $2, true)`,
    [id, String(role === 'admin')],
  );
  return sql;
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
