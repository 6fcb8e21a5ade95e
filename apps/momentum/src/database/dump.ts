/** Dumps and loads the database as JSON rows, a format that does not depend on the version of PostgreSQL. */
import { SetupError } from '@crowsnest/utils';
import pg from 'pg';
import { countAppliedMigrations, migrate } from './connect';
import type { Database, Sql } from './database';
import { MIGRATIONS } from './migrations';

export type SqlPart =
  | { readonly kind: 'rows'; readonly table: string; readonly rows: readonly unknown[] }
  | { readonly kind: 'sequence'; readonly name: string; readonly value: string };

export const SQL_FORMAT = MIGRATIONS.length;

const ROWS_PER_PART = 500;
const quote = pg.escapeIdentifier;

/**
 * Blocks all writes from before `onLocked` is called until the last part has been handled. Returns the number of
 * applied migrations.
 */
export function dumpDatabase(
  database: Database,
  onLocked: () => void,
  onPart: (part: SqlPart) => Promise<void>,
): Promise<number> {
  return database.asService(async (sql) => {
    const tables = await listTables(sql);
    if (tables.length > 0) await sql.query(`LOCK TABLE ${tables.map(quote).join()} IN SHARE MODE`);
    onLocked();
    for (const table of tables) {
      await sql.query(`DECLARE dump NO SCROLL CURSOR FOR SELECT row_to_json(whole) AS row FROM ${quote(table)} whole`);
      const fetch = (): Promise<{ row: unknown }[]> => sql.query(`FETCH ${ROWS_PER_PART} FROM dump`);
      for (let page = await fetch(); page.length > 0; page = await fetch())
        await onPart({ kind: 'rows', table, rows: page.map(({ row }) => row) });
      await sql.query('CLOSE dump');
    }
    const sequences = await sql.query<{ name: string; value: string }[]>(
      `SELECT sequencename AS name, last_value::text AS value FROM pg_sequences
       WHERE schemaname = current_schema AND last_value IS NOT NULL AND sequencename <> 'migrations_id_seq'`,
    );
    for (const sequence of sequences) await onPart({ kind: 'sequence', ...sequence });
    return countAppliedMigrations(sql);
  });
}

export function findNonEmptyTable(database: Database): Promise<string | undefined> {
  return database.asService(async (sql) => {
    for (const table of await listTables(sql))
      if ((await sql.query<unknown[]>(`SELECT FROM ${quote(table)} LIMIT 1`)).length > 0) return table;
    return undefined;
  });
}

/** Replaces all rows, in one transaction, under the schema that they were dumped from. The next start migrates it. */
export async function loadDatabase(database: Database, format: number, parts: AsyncIterable<SqlPart>): Promise<void> {
  await migrate(database.connection.source, async (executor) => {
    const pending = await executor.getPendingMigrations();
    const appliedCount = SQL_FORMAT - pending.length;
    if (appliedCount > format)
      throw new SetupError("The database has a later schema than the archive's. Restore into a new one.");
    for (const migration of pending.slice(0, format - appliedCount)) await executor.executeMigration(migration);
  });
  await database.asService(async (sql) => {
    const tables = await listTables(sql);
    if (tables.length > 0) await sql.query(`TRUNCATE ${tables.map(quote).join()}`);
    for await (const part of parts) {
      if (part.kind === 'sequence') await sql.query('SELECT setval($1, $2)', [quote(part.name), part.value]);
      else await insert(sql, part.table, part.rows);
    }
  });
}

/** Lists the tables in creation order, so that each comes after the tables that it references. */
async function listTables(sql: Sql): Promise<string[]> {
  const found = await sql.query<{ relname: string }[]>(
    `SELECT relname FROM pg_class
     WHERE relkind = 'r' AND relnamespace = current_schema::regnamespace AND relname <> 'migrations' ORDER BY oid`,
  );
  return found.map(({ relname }) => relname);
}

async function insert(sql: Sql, table: string, rows: readonly unknown[]): Promise<void> {
  const stored = await sql.query<{ attname: string }[]>(
    "SELECT attname FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''",
    [quote(table)],
  );
  const columns = stored.map(({ attname }) => quote(attname)).join();
  await sql.query(
    `INSERT INTO ${quote(table)} (${columns}) OVERRIDING SYSTEM VALUE
     SELECT ${columns} FROM jsonb_populate_recordset(NULL::${quote(table)}, $1)`,
    [JSON.stringify(rows)],
  );
}
