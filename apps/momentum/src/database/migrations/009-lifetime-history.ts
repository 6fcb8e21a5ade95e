import { migration } from './migration';
import { addColumns, allowReading, dropColumns } from './statements';

const REPOSITORY_COLUMNS = {
  last_reading_at: 'timestamptz',
  repo_created_at: 'timestamptz',
  is_imported: 'boolean NOT NULL DEFAULT false',
  is_archived: 'boolean NOT NULL DEFAULT false',
  is_unreachable: 'boolean NOT NULL DEFAULT false',
  backfill_at: "timestamptz DEFAULT 'epoch'",
  backfill_position: 'jsonb',
  has_all_weeks: 'boolean NOT NULL DEFAULT false',
  closing_days: "jsonb NOT NULL DEFAULT '[]'",
  closings_read_day: 'integer',
  stall: 'jsonb',
  stall_state: 'text',
};

export const createLifetimeHistory = migration(
  9,
  'CreateLifetimeHistory',
  `
  ${addColumns('repositories', REPOSITORY_COLUMNS)}
  ${addColumns('releases', { level: 'text', stable_since: 'timestamptz' })}
  ${addColumns('users', { has_all_stars: 'boolean NOT NULL DEFAULT true' })}
  CREATE INDEX IF NOT EXISTS idx_repos_backfill ON repositories (backfill_at) WHERE github_id > 0 AND backfill_at IS NOT NULL;
  CREATE TABLE IF NOT EXISTS weekly_star_metrics (
    repository_id uuid NOT NULL REFERENCES repositories ON DELETE CASCADE,
    -- Weeks begin on Sunday, and are counted from 1970.
    week integer NOT NULL,
    recorded_at timestamptz NOT NULL,
    star_count integer NOT NULL CHECK (star_count >= 0),
    origin text NOT NULL CHECK (origin IN ('backfill', 'import', 'live')),
    PRIMARY KEY (repository_id, week)
  );
  -- The negative ids of imported names, after their history has been merged into a real repository.
  CREATE TABLE IF NOT EXISTS former_repository_ids (
    former_id bigint PRIMARY KEY,
    repository_id uuid NOT NULL REFERENCES repositories ON DELETE CASCADE
  );
  CREATE INDEX IF NOT EXISTS idx_former_repository_ids_repo ON former_repository_ids (repository_id);
  ${allowReading('weekly_star_metrics', 'EXISTS (SELECT FROM repositories WHERE id = repository_id)')}
  ${allowReading('former_repository_ids', 'EXISTS (SELECT FROM repositories WHERE id = repository_id)')}

  INSERT INTO weekly_star_metrics
  SELECT DISTINCT ON (1, 2) repository_id, ((extract(epoch FROM recorded_at) / 86400)::integer + 4) / 7, recorded_at, star_count, origin
  FROM star_metrics WHERE NOT is_held ORDER BY 1, 2, origin DESC, recorded_at DESC ON CONFLICT DO NOTHING;
  UPDATE repositories r SET
    last_reading_at = (SELECT max(recorded_at) FROM star_metrics WHERE repository_id = r.id AND NOT is_held),
    is_imported = github_id < 0 OR EXISTS (SELECT FROM star_metrics WHERE repository_id = r.id AND origin = 'import'),
    is_unreachable = sync_error IS NOT NULL;
  UPDATE releases SET stable_since = published_at WHERE NOT is_prerelease AND stable_since IS NULL;
  -- These were the limits of a sync, with a token and without.
  UPDATE users u SET has_all_stars = false WHERE (SELECT count(*) FROM starred_repos WHERE user_id = u.id) IN (500, 2000);`,
  `
  DROP TABLE IF EXISTS former_repository_ids, weekly_star_metrics;
  ${dropColumns('repositories', Object.keys(REPOSITORY_COLUMNS))}
  ${dropColumns('releases', ['level', 'stable_since'])}
  ${dropColumns('users', ['has_all_stars'])}`,
);
