/** Finds momentum's tables in a database that may also hold those of other applications. */
import { SetupError } from '@crowsnest/utils';
import pg from 'pg';
import type { EntityManager } from 'typeorm';
import { MIGRATIONS } from './migrations';
import { FIRST_TIMESTAMP } from './migrations/migration';

interface Relation {
  readonly name: string;
  readonly owner: string;
  readonly isOwned: boolean;
  readonly login: string;
  readonly columns: string;
}

/** The columns of TypeORM's table `migrations`. Other tools use that name too. */
const MIGRATION_COLUMNS = 'id,timestamp,name';
/** Other applications that use TypeORM number their migrations by real time, which is far later. */
const LAST_TIMESTAMP = FIRST_TIMESTAMP + 1_000_000;
/** A schema that has both of these tables holds an installation. */
const IDENTIFYING_TABLES = ['migrations', 'radar_repos'];

/** Returns the first schema on the login's search path that holds its installation, or else the first schema. */
export async function findSchema(sql: EntityManager): Promise<string> {
  const [{ schema, login, path }] = await sql.query<[{ schema: string | null; login: string; path: string }]>(
    `SELECT quote_ident(current_user) AS login, current_setting('search_path') AS path, (
       SELECT nspname FROM unnest(current_schemas(false)) WITH ORDINALITY AS path (nspname, position)
       JOIN pg_namespace n USING (nspname)
       ORDER BY (
         SELECT count(*) FROM pg_class WHERE relnamespace = n.oid AND relname = ANY ($1) AND pg_has_role(relowner, 'USAGE')
       ) = cardinality($1) DESC, position LIMIT 1
     ) AS schema`,
    [IDENTIFYING_TABLES],
  );
  if (schema !== null) return schema;
  throw new SetupError(
    `PostgreSQL's login ${login} may not use any schema on its search path (${path}). As an administrator, create one of them if none exists, and run: GRANT USAGE, CREATE ON SCHEMA name TO ${login};`,
  );
}

export function getSchema(sql: EntityManager): string {
  return sql.dataSource.driver.schema as string;
}

/**
 * Makes names mean momentum's tables for the rest of the transaction. The default path begins with `$user`, which
 * changes with the role. A setting for the whole session would not survive a connection pooler.
 */
export async function pinSearchPath(sql: EntityManager): Promise<void> {
  await sql.query(`SET LOCAL search_path = ${pg.escapeIdentifier(getSchema(sql))}, pg_temp`);
}

/** Throws if the tables belong to another role, because row-level security would then hide their rows. */
export async function countAppliedMigrations(sql: EntityManager): Promise<number> {
  const found = await findRelations(sql, IDENTIFYING_TABLES);
  if (found.length < IDENTIFYING_TABLES.length || !found.some(isMigrationsTable)) return 0;
  assertOwned(found, getSchema(sql));
  const applied = await sql.query<unknown[]>('SELECT FROM migrations WHERE timestamp BETWEEN $1 AND $2', [
    FIRST_TIMESTAMP,
    LAST_TIMESTAMP,
  ]);
  assertOwned(await findRelations(sql, listTables(applied.length)), getSchema(sql));
  return applied.length;
}

/** Lists the tables in creation order, so that each comes after the tables that it references. */
export function listTables(appliedCount: number): string[] {
  return MIGRATIONS.slice(0, appliedCount).flatMap(({ tables }) => tables);
}

/** Lists the sequences that the migrations name, and those that PostgreSQL has made for columns of these tables. */
export async function listSequences(sql: EntityManager, appliedCount: number, tables: string[]): Promise<string[]> {
  const forColumns = await sql.query<{ name: string }[]>(
    `SELECT relname AS name FROM pg_class s JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = s.oid
     WHERE relkind = 'S' AND refclassid = 'pg_class'::regclass
       AND refobjid IN (SELECT to_regclass(name) FROM unnest($1::text[]) AS name)`,
    [tables],
  );
  const named = MIGRATIONS.slice(0, appliedCount).flatMap(({ sequences }) => sequences);
  return [...named, ...forColumns.map(({ name }) => name)];
}

/** Throws if a pending migration would take another application's table, sequence or index for its own. */
export async function assertNoNameClash(sql: EntityManager, appliedCount: number): Promise<void> {
  const names = MIGRATIONS.slice(appliedCount).flatMap(({ relations }) => relations);
  const taken = await findRelations(sql, names);
  const [migrations] = appliedCount === 0 ? await findRelations(sql, ['migrations']) : [];
  if (migrations && !(await isUnusedMigrationsTable(sql, migrations))) taken.push(migrations);
  if (taken.length === 0) return;
  throw new SetupError(
    `PostgreSQL's schema ${getSchema(sql)} already has ${taken.map(({ name }) => name).join(', ')}, which Crowsnest did not create. Nothing has been changed. Give Crowsnest a database of its own, or a schema of its own: run CREATE SCHEMA crowsnest AUTHORIZATION ${taken[0]?.login}; and add options=-csearch_path=crowsnest to the query of DATABASE_URL.`,
  );
}

function isMigrationsTable({ name, columns }: Relation): boolean {
  return name === 'migrations' && columns === MIGRATION_COLUMNS;
}

async function isUnusedMigrationsTable(sql: EntityManager, table: Relation): Promise<boolean> {
  if (!table.isOwned || !isMigrationsTable(table)) return false;
  return (await sql.query<unknown[]>('SELECT FROM migrations LIMIT 1')).length === 0;
}

function assertOwned(relations: readonly Relation[], schema: string): void {
  const other = relations.find(({ isOwned }) => !isOwned);
  if (!other) return;
  const { name, owner, login } = other;
  throw new SetupError(
    `PostgreSQL's login ${login} must own Crowsnest's tables, but ${schema}.${name} belongs to ${owner}. Connect as that role, or as an administrator run: GRANT ${owner} TO ${login};`,
  );
}

function findRelations(sql: EntityManager, names: readonly string[]): Promise<Relation[]> {
  return sql.query(
    `SELECT relname AS name, relowner::regrole::text AS owner, pg_has_role(relowner, 'USAGE') AS "isOwned",
       quote_ident(current_user) AS login,
       (SELECT string_agg(attname, ',' ORDER BY attnum) FROM pg_attribute
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns
     FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
     WHERE nspname = $1 AND relname = ANY ($2) ORDER BY relname`,
    [getSchema(sql), names],
  );
}
