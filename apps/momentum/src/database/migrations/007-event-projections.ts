import { migration } from './migration';

/** Tables that are filled from the events of other services. Every member may see every ticket. */
export const createEventProjections = migration(
  7,
  'HearOtherServices',
  `
  CREATE TABLE IF NOT EXISTS hosted_repos (
    id bigint PRIMARY KEY,
    events_seen integer NOT NULL,
    -- Null once it is private or deleted.
    facts jsonb
  );
  CREATE INDEX IF NOT EXISTS idx_hosted_repos_name ON hosted_repos (lower(facts ->> 'fullName'));
  CREATE TABLE IF NOT EXISTS hosted_closures (
    repo_id bigint NOT NULL,
    number integer NOT NULL,
    created_at timestamptz NOT NULL,
    closed_at timestamptz NOT NULL,
    PRIMARY KEY (repo_id, number)
  );
  CREATE TABLE IF NOT EXISTS ci_states (
    ticket_id uuid PRIMARY KEY,
    version integer NOT NULL,
    -- Lower-cased, and null once the ticket is merged into another.
    repo text,
    red_since timestamptz
  );
  CREATE INDEX IF NOT EXISTS idx_ci_states_repo ON ci_states (repo);
  GRANT SELECT ON ci_states TO crowsnest_user;
  ALTER TABLE radars
    ADD COLUMN IF NOT EXISTS channels jsonb NOT NULL DEFAULT '[]',
    ADD COLUMN IF NOT EXISTS tells_private boolean NOT NULL DEFAULT false;`,
  `
  DROP TABLE IF EXISTS ci_states, hosted_closures, hosted_repos;
  ALTER TABLE IF EXISTS radars DROP COLUMN IF EXISTS channels, DROP COLUMN IF EXISTS tells_private`,
);
