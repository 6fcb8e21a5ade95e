import { migration } from './migration';
import { addColumns, allowReading, dropColumns } from './statements';

/** Only the hashes of keys are stored. A chart outlives its creator's account, because it is in a README. */
export const createChartsAndFeeds = migration(
  11,
  'CreateChartsAndFeeds',
  `
  ${addColumns('radars', { feed_key_hash: 'text' })}
  CREATE UNIQUE INDEX IF NOT EXISTS idx_radars_feed_key ON radars (feed_key_hash);
  CREATE TABLE IF NOT EXISTS star_charts (
    id text PRIMARY KEY,
    user_id uuid REFERENCES users ON DELETE SET NULL,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL
  );
  CREATE INDEX IF NOT EXISTS idx_star_charts_user ON star_charts (user_id);
  CREATE TABLE IF NOT EXISTS star_chart_repos (
    chart_id text NOT NULL REFERENCES star_charts ON DELETE CASCADE,
    repository_id uuid NOT NULL REFERENCES repositories ON DELETE CASCADE,
    position integer NOT NULL,
    PRIMARY KEY (chart_id, repository_id)
  );
  CREATE INDEX IF NOT EXISTS idx_star_chart_repos_repo ON star_chart_repos (repository_id);
  ${allowReading(
    'star_charts',
    "user_id::text = current_setting('crowsnest.user_id', true) OR current_setting('crowsnest.is_admin', true) = 'true'",
  )}
  ${allowReading('star_chart_repos', 'EXISTS (SELECT FROM star_charts WHERE id = chart_id)')}`,
  `
  DROP TABLE IF EXISTS star_chart_repos, star_charts;
  ${dropColumns('radars', ['feed_key_hash'])}`,
);
