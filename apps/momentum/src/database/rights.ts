/** The rights that momentum needs in PostgreSQL, and those that nobody else should have. */
import { SetupError } from '@crowsnest/utils';
import pg from 'pg';
import type { EntityManager } from 'typeorm';
import { getSchema } from './schema';
import { isTransientQueryError } from './transient-errors';

/** Users' queries run under this role. It is never dropped, because other databases on the server may use it. */
export const USER_ROLE = 'crowsnest_user';

const READ = ['SELECT'];
const WRITE = ['SELECT', 'INSERT', 'UPDATE', 'DELETE'];

/** What the migrations grant to the role. */
export const USER_PRIVILEGES: Readonly<Record<string, readonly string[]>> = {
  activity: READ,
  candidate_repos: READ,
  ci_states: READ,
  former_repository_ids: READ,
  issue_metrics: READ,
  radar_candidates: READ,
  radar_repos: WRITE,
  radar_seen_repos: READ,
  radar_sources: READ,
  radars: WRITE,
  releases: READ,
  repo_cache: READ,
  repositories: READ,
  star_chart_repos: READ,
  star_charts: READ,
  star_metrics: READ,
  starred_repos: READ,
  users: READ,
  weekly_star_metrics: READ,
};

/** Supabase's public API runs as these roles, and by default they get every right to each new table and sequence. */
const PUBLIC_API_ROLES = ['anon', 'authenticated'];

export interface MissingRight {
  readonly problem: string;
  /** The statement that grants it. */
  readonly remedy: string;
}

/** The names are quoted where SQL needs it. The facts about the role are null if it does not exist. */
interface Facts {
  readonly login: string;
  readonly owner: string;
  readonly schema: string;
  /** From PostgreSQL 16, a member of a role may or may not be allowed to switch to it. */
  readonly hasSetOption: boolean;
  readonly ownerMayUse: boolean | null;
  readonly ownerMayCreate: boolean | null;
  readonly roleExists: boolean;
  readonly maySetRole: boolean | null;
  readonly roleMayUse: boolean | null;
}

/** The rights to the role and the schema, which the migrations need too. */
export async function findMissingRoleRights(sql: EntityManager, mustCreate = false): Promise<MissingRight[]> {
  const [{ login, owner, schema, ...facts }] = await sql.query<[Facts]>(
    `SELECT quote_ident(session_user) AS login, quote_ident(current_user) AS owner, quote_ident($1) AS schema, "hasSetOption",
       has_schema_privilege(n.oid, 'USAGE') AS "ownerMayUse", has_schema_privilege(n.oid, 'CREATE') AS "ownerMayCreate",
       r.oid IS NOT NULL AS "roleExists", has_schema_privilege(r.oid, n.oid, 'USAGE') AS "roleMayUse",
       pg_has_role(session_user, r.oid, CASE WHEN "hasSetOption" THEN 'SET' ELSE 'MEMBER' END) AS "maySetRole"
     FROM (SELECT current_setting('server_version_num')::integer >= 160000 AS "hasSetOption") server
     LEFT JOIN pg_namespace n ON nspname = $1 LEFT JOIN pg_roles r ON rolname = $2`,
    [getSchema(sql), USER_ROLE],
  );
  const unless = (isHeld: boolean | null, problem: string, remedy: string): MissingRight[] =>
    isHeld ? [] : [{ problem, remedy }];
  return [
    unless(facts.roleExists, `the role ${USER_ROLE} does not exist`, `CREATE ROLE ${USER_ROLE} NOLOGIN`),
    unless(
      facts.maySetRole,
      `${login} may not SET ROLE ${USER_ROLE}`,
      // The login is named, because a grant to CURRENT_USER is reported to crash Supabase's server.
      `GRANT ${USER_ROLE} TO ${login}${facts.hasSetOption ? ' WITH SET TRUE' : ''}`,
    ),
    unless(
      facts.ownerMayUse,
      `${owner} may not use the schema ${schema}`,
      `GRANT USAGE ON SCHEMA ${schema} TO ${owner}`,
    ),
    unless(
      facts.ownerMayCreate || !mustCreate,
      `${owner} may not create tables in the schema ${schema}`,
      `GRANT CREATE ON SCHEMA ${schema} TO ${owner}`,
    ),
    unless(
      facts.roleMayUse,
      `${USER_ROLE} may not use the schema ${schema}`,
      `GRANT USAGE ON SCHEMA ${schema} TO ${USER_ROLE}`,
    ),
  ].flat();
}

/** These are lost when a database is copied without its grants, as by `pg_restore --no-acl`. */
export async function findMissingTableRights(sql: EntityManager): Promise<MissingRight[]> {
  const missing = await sql.query<{ name: string; privileges: string }[]>(
    `SELECT format('%I.%I', nspname, relname) AS name, string_agg(privilege, ', ') AS privileges
     FROM jsonb_each($3) AS needed, jsonb_array_elements_text(needed.value) AS privilege, pg_class c, pg_namespace n, pg_roles r
     WHERE nspname = $1 AND rolname = $2 AND relnamespace = n.oid AND relname = needed.key::name
       AND NOT has_table_privilege(r.oid, c.oid, privilege)
     GROUP BY 1 ORDER BY 1`,
    [getSchema(sql), USER_ROLE, JSON.stringify(USER_PRIVILEGES)],
  );
  return missing.map(({ name, privileges }) => ({
    problem: `${USER_ROLE} lacks ${privileges} on ${name}`,
    remedy: `GRANT ${privileges} ON ${name} TO ${USER_ROLE}`,
  }));
}

/** Grants what `findMissing` finds, and throws if the login may not. Needs a transaction. */
export async function grantMissingRights(
  sql: EntityManager,
  findMissing: () => Promise<MissingRight[]>,
): Promise<void> {
  const missing = await findMissing();
  if (missing.length === 0) return;
  for (const { remedy } of missing) {
    // A statement can fail because another database's replica was first, or do nothing and only warn. So its result
    // is checked below. A nested transaction is a savepoint.
    await sql
      .transaction((nested) => nested.query(remedy))
      .catch((error: unknown) => {
        if (isTransientQueryError(error)) throw error;
      });
  }
  // All are named, because the grants that succeeded will be rolled back.
  if ((await findMissing()).length > 0) throw new SetupError(describeMissingRights(missing));
}

export function describeMissingRights(missing: readonly MissingRight[]): string {
  const problems = missing.map(({ problem }) => problem).join('; ');
  const remedies = missing.map(({ remedy }) => `${remedy};`).join(' ');
  return `Crowsnest lacks rights in PostgreSQL: ${problems}. As an administrator, run: ${remedies}`;
}

/** Row-level security does not apply to sequences or to `TRUNCATE`, so it is not enough to keep these roles out. */
export async function revokePublicApiRights(sql: EntityManager, relations: readonly string[]): Promise<void> {
  const grants = await sql.query<{ relname: string; rolname: string }[]>(
    `SELECT DISTINCT relname, rolname FROM pg_class c, aclexplode(relacl) AS acl, pg_roles r
     WHERE c.oid IN (SELECT to_regclass(name) FROM unnest($1::text[]) AS name)
       AND r.oid = acl.grantee AND r.oid <> relowner AND rolname = ANY ($2)`,
    [relations, PUBLIC_API_ROLES],
  );
  for (const { relname, rolname } of grants)
    await sql.query(`REVOKE ALL ON ${pg.escapeIdentifier(relname)} FROM ${pg.escapeIdentifier(rolname)} CASCADE`);
}
