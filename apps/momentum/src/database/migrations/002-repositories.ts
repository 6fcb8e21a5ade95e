import { migration } from './migration';

export const createRepositories = migration(
  2,
  'CreateRepositories',
  `
  CREATE SEQUENCE IF NOT EXISTS stand_in_ids AS bigint INCREMENT -1;
  CREATE TABLE IF NOT EXISTS repositories (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    github_id bigint NOT NULL DEFAULT nextval('stand_in_ids'),
    node_id text,
    owner text NOT NULL CHECK (owner <> '' AND owner NOT LIKE '%/%'),
    name text NOT NULL CHECK (name ~ '^[A-Za-z0-9._-]+$'),
    full_name text GENERATED ALWAYS AS (owner || '/' || name) STORED,
    description text,
    current_stars integer NOT NULL DEFAULT 0 CHECK (current_stars >= 0),
    weekly_change integer,
    language text,
    is_private boolean NOT NULL DEFAULT false,
    last_fetched timestamptz,
    created_at timestamptz NOT NULL,
    last_wanted_at timestamptz NOT NULL,
    sync_state text NOT NULL DEFAULT 'pending' CHECK (sync_state IN ('pending', 'syncing', 'synced', 'failed', 'retry')),
    sync_error text,
    sync_failures integer NOT NULL DEFAULT 0,
    next_sync_at timestamptz NOT NULL DEFAULT 'epoch',
    history_day integer,
    releases_mark text,
    events integer NOT NULL DEFAULT 0
  );`,
  'DROP TABLE IF EXISTS repositories; DROP SEQUENCE IF EXISTS stand_in_ids',
);
