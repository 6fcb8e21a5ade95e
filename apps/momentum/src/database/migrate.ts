import { assertFormatSupported, errorMessage, SetupError } from '@crowsnest/utils';
import { MigrationExecutor, type DataSource, type EntityManager } from 'typeorm';
import { MIGRATIONS } from './migrations';
import { findMissingRoleRights, findMissingTableRights, grantMissingRights, revokePublicApiRights } from './rights';
import { assertNoNameClash, countAppliedMigrations, listSequences, listTables, pinSearchPath } from './schema';

/** The key of an advisory lock. Any number that nothing else in the database uses will do. */
const MIGRATION_LOCK = 7_301_001;

/** Runs the pending migrations under a lock, so that replicas can start at the same time. */
export async function migrate(
  source: DataSource,
  step = (executor: MigrationExecutor): Promise<unknown> => executor.executePendingMigrations(),
): Promise<void> {
  try {
    await source.transaction(async (sql) => {
      await pinSearchPath(sql);
      await sql.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
      await prepare(sql);
      await step(new MigrationExecutor(source, sql.queryRunner));
      await correctGrants(sql);
    });
  } catch (error) {
    throw error instanceof SetupError ? error : new SetupError(`Cannot migrate PostgreSQL: ${errorMessage(error)}`);
  }
}

async function prepare(sql: EntityManager): Promise<void> {
  const appliedCount = await countAppliedMigrations(sql);
  assertFormatSupported("Momentum's database", appliedCount, MIGRATIONS.length);
  await assertNoNameClash(sql, appliedCount);
  const mustCreate = MIGRATIONS.slice(appliedCount).some(({ relations }) => relations.length > 0);
  await grantMissingRights(sql, () => findMissingRoleRights(sql, mustCreate));
}

async function correctGrants(sql: EntityManager): Promise<void> {
  const appliedCount = await countAppliedMigrations(sql);
  const tables = ['migrations', ...listTables(appliedCount)];
  await revokePublicApiRights(sql, [...tables, ...(await listSequences(sql, appliedCount, tables))]);
  if (appliedCount === MIGRATIONS.length) await grantMissingRights(sql, () => findMissingTableRights(sql));
}
