import { migration } from './migration';

export const createRadars = migration(
  1,
  'CreateRadars',
  `
  CREATE TABLE IF NOT EXISTS users (
    id uuid PRIMARY KEY,
    github_username text UNIQUE CHECK (github_username ~ '^[A-Za-z0-9_-]+$'),
    github_id text UNIQUE CHECK (github_id ~ '^[0-9]+$'),
    email text CHECK (email ~ '^[^@ ]+@[^@ ]+$'),
    avatar_url text,
    stars_login text,
    last_sync timestamptz,
    events_seen integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL,
    deleted_at timestamptz
  );
  CREATE TABLE IF NOT EXISTS radars (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    name text NOT NULL CHECK (name <> ''),
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL
  );
  CREATE TABLE IF NOT EXISTS radar_repos (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    radar_id uuid NOT NULL REFERENCES radars ON DELETE CASCADE,
    github_repo_id bigint NOT NULL,
    added_at timestamptz NOT NULL
  );
  CREATE TABLE IF NOT EXISTS starred_repos (
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    github_repo_id bigint NOT NULL,
    full_name text NOT NULL,
    description text,
    language text,
    stars integer NOT NULL,
    starred_at timestamptz NOT NULL,
    PRIMARY KEY (user_id, github_repo_id)
  );`,
  'DROP TABLE IF EXISTS starred_repos, radar_repos, radars, users',
);
