import { migration } from './migration';

const CALLER_ID = "nullif(current_setting('crowsnest.user_id', true), '')::uuid";
const IS_ADMIN = "current_setting('crowsnest.is_admin', true) = 'true'";
// Policies also apply to subqueries in policies, so this finds only repositories that the caller may see.
const isRepositoryVisible = (match: string): string => `EXISTS (SELECT FROM repositories WHERE repositories.${match})`;

const WRITABLE = {
  radars: `user_id = ${CALLER_ID}`,
  radar_repos: `EXISTS (SELECT FROM radars WHERE radars.id = radar_id) AND ${isRepositoryVisible('github_id = github_repo_id')}`,
};
const READABLE = {
  users: `id = ${CALLER_ID}`,
  starred_repos: `user_id = ${CALLER_ID}`,
  repositories: `${CALLER_ID} IS NOT NULL AND (NOT is_private OR ${IS_ADMIN})`,
  star_metrics: isRepositoryVisible('id = repository_id'),
  issue_metrics: isRepositoryVisible('id = repository_id'),
  releases: isRepositoryVisible('id = repository_id'),
  activity: isRepositoryVisible('id = repository_id'),
  repo_cache: isRepositoryVisible('github_id = github_repo_id'),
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

/** `migrate` creates the role first, because it belongs to the server and not to one database. */
export const enableRowLevelSecurity = migration(
  6,
  'EnableRowLevelSecurity',
  `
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
