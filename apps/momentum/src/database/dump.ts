/** Dumps and loads momentum's tables as JSON rows, a format that does not depend on the version of PostgreSQL. */
import { SetupError } from '@crowsnest/utils';
import pg from 'pg';
import { QueryFailedError } from 'typeorm';
import type { Database, Sql } from './database';
import { migrate } from './migrate';
import { MIGRATIONS } from './migrations';
import { countAppliedMigrations, listSequences, listTables } from './schema';
import { isTransientQueryError } from './transient-errors';

export type SqlPart =
  | { readonly kind: 'rows'; readonly table: string; readonly rows: readonly unknown[] }
  | { readonly kind: 'sequence'; readonly name: string; readonly value: string };

/** The parts of an archive that are not momentum's. */
export interface LeftOut {
  readonly tables: readonly string[];
  readonly sequences: readonly string[];
  /** The number of rows in those tables. */
  readonly rows: number;
}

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
    const format = await countAppliedMigrations(sql);
    const tables = listTables(format);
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
       WHERE schemaname = current_schema AND last_value IS NOT NULL AND sequencename = ANY ($1)`,
      [await listSequences(sql, format, tables)],
    );
    for (const sequence of sequences) await onPart({ kind: 'sequence', ...sequence });
    return format;
  });
}

export function findNonEmptyTable(database: Database): Promise<string | undefined> {
  return database.asService(async (sql) => {
    for (const table of listTables(await countAppliedMigrations(sql)))
      if ((await sql.query<unknown[]>(`SELECT FROM ${quote(table)} LIMIT 1`)).length > 0) return table;
    return undefined;
  });
}

/**
 * Gives the database the tables of an archive's format, or throws and changes nothing. The next start migrates them.
 */
export function prepareForLoad(database: Database, format: number): Promise<void> {
  return migrate(database.connection.source, async (executor) => {
    const pending = await executor.getPendingMigrations();
    const appliedCount = SQL_FORMAT - pending.length;
    if (appliedCount > format)
      throw new SetupError("The database has a later schema than the archive's. Restore into a new one.");
    for (const migration of pending.slice(0, format - appliedCount)) await executor.executeMigration(migration);
  });
}

/**
 * Replaces all rows, in one transaction, after `prepareForLoad`. An older archive may also hold the tables and
 * sequences of other applications. Those are left out, and returned.
 */
export function loadDatabase(database: Database, parts: AsyncIterable<SqlPart>): Promise<LeftOut> {
  return database.asService(async (sql) => {
    const format = await countAppliedMigrations(sql);
    const tables = listTables(format);
    const sequences = await listSequences(sql, format, tables);
    const leftOut = { tables: new Set<string>(), sequences: new Set<string>(), rows: 0 };
    // Not TRUNCATE, which fails if another application's table refers to one of these.
    for (const table of tables.toReversed()) await sql.query(`DELETE FROM ${quote(table)}`);
    for await (const part of parts) {
      if (part.kind === 'sequence') {
        if (sequences.includes(part.name)) await sql.query('SELECT setval($1, $2)', [quote(part.name), part.value]);
        else leftOut.sequences.add(part.name);
      } else if (tables.includes(part.table)) {
        await insert(sql, part.table, part.rows).catch((error: unknown) => {
          if (!(error instanceof QueryFailedError) || isTransientQueryError(error)) throw error;
          throw new SetupError(`PostgreSQL refuses the archive's rows of the table ${part.table}: ${error.message}.`);
        });
      } else {
        leftOut.tables.add(part.table);
        leftOut.rows += part.rows.length;
      }
    }
    return { tables: [...leftOut.tables], sequences: [...leftOut.sequences], rows: leftOut.rows };
  });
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
