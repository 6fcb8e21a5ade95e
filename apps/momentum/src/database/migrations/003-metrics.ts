import { migration } from './migration';

const ID_COLUMNS = `id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    repository_id uuid NOT NULL REFERENCES repositories ON DELETE CASCADE`;
const UTC_DAY_COLUMN = 'recorded_at timestamptz NOT NULL CHECK (extract(epoch FROM recorded_at) % 86400 = 0)';

export const createMetrics = migration(
  3,
  'CreateMetrics',
  `
  CREATE TABLE IF NOT EXISTS star_metrics (
    ${ID_COLUMNS},
    ${UTC_DAY_COLUMN},
    star_count integer NOT NULL CHECK (star_count >= 0),
    daily_change double precision,
    weekly_change integer,
    growth_rate double precision,
    is_spike boolean NOT NULL,
    is_breakout boolean NOT NULL,
    is_cold_start boolean NOT NULL,
    is_decline boolean NOT NULL,
    is_held boolean NOT NULL,
    origin text NOT NULL CHECK (origin IN ('backfill', 'import', 'live'))
  );
  CREATE TABLE IF NOT EXISTS issue_metrics (
    ${ID_COLUMNS},
    ${UTC_DAY_COLUMN},
    open_count integer NOT NULL CHECK (open_count >= 0),
    closed_count integer NOT NULL CHECK (closed_count >= 0),
    total_count integer GENERATED ALWAYS AS (open_count + closed_count) STORED,
    velocity double precision NOT NULL CHECK (velocity >= 0),
    avg_close_time double precision
  );
  CREATE TABLE IF NOT EXISTS releases (
    ${ID_COLUMNS},
    github_id bigint NOT NULL,
    version text NOT NULL,
    tag_name text NOT NULL,
    name text,
    body text,
    is_prerelease boolean NOT NULL,
    published_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    UNIQUE (repository_id, github_id)
  );
  CREATE TABLE IF NOT EXISTS activity (
    ${ID_COLUMNS},
    type text NOT NULL,
    subject bigint NOT NULL,
    occurred_at timestamptz NOT NULL,
    details jsonb NOT NULL,
    is_announced boolean NOT NULL,
    UNIQUE (repository_id, type, subject)
  );
  CREATE TABLE IF NOT EXISTS outbox (
    position bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    subject text NOT NULL,
    event text NOT NULL
  );`,
  'DROP TABLE IF EXISTS outbox, activity, releases, issue_metrics, star_metrics',
);
