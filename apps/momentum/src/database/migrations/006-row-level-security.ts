import { migration } from './migration';

const ME = "nullif(current_setting('crowsnest.user_id', true), '')::uuid";
const AM_ADMIN = "current_setting('crowsnest.is_admin', true) = 'true'";
// Policies hold inside policies, so this finds only what the caller may see.
const seen = (match: string): string => `EXISTS (SELECT FROM repositories WHERE repositories.${match})`;

const WRITABLE = {
  radars: `user_id = ${ME}`,
  radar_repos: `EXISTS (SELECT FROM radars WHERE radars.id = radar_id) AND ${seen('github_id = github_repo_id')}`,
};
const READABLE = {
  users: `id = ${ME}`,
  starred_repos: `user_id = ${ME}`,
  repositories: `${ME} IS NOT NULL AND (NOT is_private OR ${AM_ADMIN})`,
  star_metrics: seen('id = repository_id'),
  issue_metrics: seen('id = repository_id'),
  releases: seen('id = repository_id'),
  activity: seen('id = repository_id'),
  repo_cache: seen('github_id = github_repo_id'),
};

const protect = (table: string, rule: string, rights: string): string => `
  ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
  DROP POLICY IF EXISTS callers_own ON ${table};
  CREATE POLICY callers_own ON ${table} TO crowsnest_user USING (${rule});
  GRANT ${rights} ON ${table} TO crowsnest_user;`;

const expose = (table: string): string => `
  REVOKE ALL ON ${table} FROM crowsnest_user;
  DROP POLICY IF EXISTS callers_own ON ${table};
  ALTER TABLE ${table} DISABLE ROW LEVEL SECURITY;`;

/** The role belongs to the whole server, where other databases may be making or using it, so it is never dropped. */
export const enableRowLevelSecurity = migration(
  6,
  'EnableRowLevelSecurity',
  `
  DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'crowsnest_user') THEN
      CREATE ROLE crowsnest_user NOLOGIN;
      GRANT crowsnest_user TO CURRENT_USER;
    ELSIF NOT pg_has_role('crowsnest_user', 'MEMBER') THEN
      GRANT crowsnest_user TO CURRENT_USER;
    END IF;
  EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
  END $$;
  ${Object.entries(READABLE)
    .map(([table, rule]) => protect(table, rule, 'SELECT'))
    .join('')}
  ${Object.entries(WRITABLE)
    .map(([table, rule]) => protect(table, rule, 'SELECT, INSERT, UPDATE, DELETE'))
    .join('')}`,
  Object.keys({ ...WRITABLE, ...READABLE })
    .map(expose)
    .join(''),
);
