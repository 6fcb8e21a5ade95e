import { migration } from './migration';

export const createRepoCache = migration(
  4,
  'CreateRepoCache',
  `
  CREATE TABLE IF NOT EXISTS repo_cache (
    github_repo_id bigint PRIMARY KEY,
    cached_data jsonb NOT NULL CHECK (jsonb_typeof(cached_data) = 'object'),
    etag text,
    fetched_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
  );`,
  'DROP TABLE IF EXISTS repo_cache',
);
