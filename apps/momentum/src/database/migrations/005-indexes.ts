import { migration } from './migration';

const UNIQUE = {
  idx_repos_github_id: 'repositories (github_id)',
  idx_repos_stand_in_name: 'repositories (lower(full_name)) WHERE github_id < 0',
  idx_star_metrics_repo_time: 'star_metrics (repository_id, recorded_at DESC)',
  idx_issue_metrics_repo_time: 'issue_metrics (repository_id, recorded_at DESC)',
  idx_radar_repos_unique: 'radar_repos (radar_id, github_repo_id)',
};
const PLAIN = {
  idx_users_deleted_at: 'users (deleted_at) WHERE deleted_at IS NULL',
  idx_repos_full_name: 'repositories (lower(full_name))',
  idx_repos_next_sync: 'repositories (next_sync_at) WHERE github_id > 0',
  idx_star_metrics_spike: 'star_metrics (is_spike) WHERE is_spike',
  idx_radars_user: 'radars (user_id)',
  idx_radar_repos_github_id: 'radar_repos (github_repo_id)',
  idx_releases_repo_published: 'releases (repository_id, published_at DESC)',
  idx_repo_cache_expires: 'repo_cache (expires_at)',
};

export const createIndexes = migration(
  5,
  'CreateIndexes',
  [
    ...Object.entries(UNIQUE).map(([name, on]) => `CREATE UNIQUE INDEX IF NOT EXISTS ${name} ON ${on};`),
    ...Object.entries(PLAIN).map(([name, on]) => `CREATE INDEX IF NOT EXISTS ${name} ON ${on};`),
  ].join('\n'),
  `DROP INDEX IF EXISTS ${Object.keys({ ...UNIQUE, ...PLAIN }).join()}`,
);
