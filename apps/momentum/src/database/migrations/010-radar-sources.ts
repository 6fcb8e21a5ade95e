import { migration } from './migration';
import { addColumns, allowReading, dropColumns } from './statements';

const RADAR_COLUMNS = {
  release_level: "text NOT NULL DEFAULT 'all' CHECK (release_level IN ('all', 'minor', 'major'))",
  digest_channels: "jsonb NOT NULL DEFAULT '[]'",
};
const ENTRY_COLUMNS = { is_pinned: 'boolean NOT NULL DEFAULT true', momentum: 'jsonb' };
const IS_OWN_RADAR = 'EXISTS (SELECT FROM radars WHERE radars.id = radar_id)';

export const createRadarSources = migration(
  10,
  'CreateRadarSources',
  `
  ${addColumns('radars', RADAR_COLUMNS)}
  ${addColumns('radar_repos', ENTRY_COLUMNS)}
  ${addColumns('activity', { radar_id: 'uuid REFERENCES radars ON DELETE CASCADE' })}
  CREATE INDEX IF NOT EXISTS idx_activity_radar ON activity (radar_id) WHERE radar_id IS NOT NULL;
  DROP POLICY IF EXISTS own_radars ON activity;
  CREATE POLICY own_radars ON activity AS RESTRICTIVE TO crowsnest_user USING (radar_id IS NULL OR ${IS_OWN_RADAR});
  CREATE TABLE IF NOT EXISTS radar_sources (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    radar_id uuid NOT NULL UNIQUE REFERENCES radars ON DELETE CASCADE,
    source jsonb NOT NULL,
    due_at timestamptz NOT NULL,
    listing_due_at timestamptz NOT NULL,
    listed_at timestamptz,
    coverage text CHECK (coverage IN ('complete', 'partial', 'cutOff', 'incomplete')),
    candidate_count integer NOT NULL DEFAULT 0,
    has_been_ranked boolean NOT NULL DEFAULT false,
    error text,
    failures integer NOT NULL DEFAULT 0
  );
  CREATE INDEX IF NOT EXISTS idx_radar_sources_due ON radar_sources (due_at);
  CREATE TABLE IF NOT EXISTS candidate_repos (
    github_id bigint PRIMARY KEY,
    details jsonb NOT NULL,
    fetched_at timestamptz NOT NULL,
    -- Star counts, by day number.
    counts jsonb NOT NULL,
    momentum jsonb,
    history text NOT NULL CHECK (history IN ('unread', 'read', 'unavailable'))
  );
  CREATE TABLE IF NOT EXISTS radar_candidates (
    source_id uuid NOT NULL REFERENCES radar_sources ON DELETE CASCADE,
    github_repo_id bigint NOT NULL,
    PRIMARY KEY (source_id, github_repo_id)
  );
  CREATE INDEX IF NOT EXISTS idx_radar_candidates_repo ON radar_candidates (github_repo_id);
  -- Every repository that has been on a radar with a source.
  CREATE TABLE IF NOT EXISTS radar_seen_repos (
    id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    radar_id uuid NOT NULL REFERENCES radars ON DELETE CASCADE,
    github_repo_id bigint NOT NULL,
    full_name text NOT NULL,
    hidden_at timestamptz,
    UNIQUE (radar_id, github_repo_id)
  );
  ${allowReading('radar_sources', IS_OWN_RADAR)}
  ${allowReading('radar_seen_repos', IS_OWN_RADAR)}
  ${allowReading('radar_candidates', 'EXISTS (SELECT FROM radar_sources WHERE id = source_id)')}
  ${allowReading('candidate_repos', 'EXISTS (SELECT FROM radar_candidates WHERE github_repo_id = github_id)')}`,
  `
  DROP TABLE IF EXISTS radar_seen_repos, candidate_repos, radar_candidates, radar_sources;
  DROP POLICY IF EXISTS own_radars ON activity;
  ${dropColumns('activity', ['radar_id'])}
  ${dropColumns('radar_repos', Object.keys(ENTRY_COLUMNS))}
  ${dropColumns('radars', Object.keys(RADAR_COLUMNS))}`,
);
