/** Properties are named as their columns, so that plain SQL gives the same rows. The migrations own the schema. */
import type { Momentum, RadarReleaseLevel, ReleaseLevel, Stall, SyncState } from '@crowsnest/contracts';
import { EntitySchema, type ColumnType, type EntitySchemaColumnOptions } from 'typeorm';
import type { StallState } from '../domain/stall';
import type { BackfillPosition } from '../domain/weekly-history';

const GENERATED = new Set(['repositories.full_name', 'issue_metrics.total_count']);

/** Columns are listed by type. The first is the primary key. */
function defineEntity<Row>(
  name: string,
  columnsByType: Partial<Record<ColumnType & string, (keyof Row & string)[]>>,
): EntitySchema<Row> {
  const columns = Object.entries(columnsByType).flatMap(([type, names = []]) =>
    names.map((column) => ({ column, type: type as ColumnType })),
  );
  const toColumnOptions = (
    { column, type }: (typeof columns)[number],
    index: number,
  ): [string, EntitySchemaColumnOptions] => {
    const isWritten = !GENERATED.has(`${name}.${column}`);
    return [column, { type, primary: index === 0, nullable: index > 0, insert: isWritten, update: isWritten }];
  };
  return new EntitySchema<Row>({
    name,
    tableName: name,
    columns: Object.fromEntries(columns.map(toColumnOptions)) as never,
  });
}

export interface User {
  id: string;
  github_username: string | null;
  github_id: string | null;
  email: string | null;
  avatar_url: string | null;
  /** The GitHub login whose stars were synced, at `last_sync`. */
  stars_login: string | null;
  last_sync: Date | null;
  /** False if that sync stopped at its limit. */
  has_all_stars: boolean;
  /** The number of the latest account event that was applied. */
  events_seen: number;
  created_at: Date;
  deleted_at: Date | null;
}
export const User = defineEntity<User>('users', {
  uuid: ['id'],
  text: ['github_username', 'github_id', 'email', 'avatar_url', 'stars_login'],
  integer: ['events_seen'],
  boolean: ['has_all_stars'],
  timestamptz: ['last_sync', 'created_at', 'deleted_at'],
});

export interface Radar {
  id: string;
  user_id: string;
  name: string;
  /** The ids of the channels that are notified of the radar's activity. */
  channels: string[];
  /** True if an admin chose the channels. Only then are they notified about private repositories. */
  tells_private: boolean;
  /** The ids of the channels whose weekly digests include the radar. */
  digest_channels: string[];
  release_level: RadarReleaseLevel;
  feed_key_hash: string | null;
  created_at: Date;
  updated_at: Date;
}
export const Radar = defineEntity<Radar>('radars', {
  uuid: ['id', 'user_id'],
  text: ['name', 'release_level', 'feed_key_hash'],
  jsonb: ['channels', 'digest_channels'],
  boolean: ['tells_private'],
  timestamptz: ['created_at', 'updated_at'],
});

export interface RadarRepo {
  id: string;
  radar_id: string;
  github_repo_id: number;
  added_at: Date;
  /** False if the radar's source chose it, and may take it off again. */
  is_pinned: boolean;
  /** As of the last ranking. Null if it is not a candidate of the radar's source, or has too few readings. */
  momentum: Momentum | null;
}
export const RadarRepo = defineEntity<RadarRepo>('radar_repos', {
  uuid: ['id', 'radar_id'],
  int8: ['github_repo_id'],
  boolean: ['is_pinned'],
  jsonb: ['momentum'],
  timestamptz: ['added_at'],
});

export interface Repository {
  id: string;
  /** Negative for a placeholder, which is an imported name that is not yet linked to a repository on GitHub. */
  github_id: number;
  node_id: string | null;
  owner: string;
  name: string;
  full_name: string;
  description: string | null;
  current_stars: number;
  weekly_change: number | null;
  /** The day of the latest reading, on which `weekly_change` ends. */
  last_reading_at: Date | null;
  language: string | null;
  is_private: boolean;
  is_archived: boolean;
  is_imported: boolean;
  /** True if GitHub has refused the last request for it. It may have turned private. */
  is_unreachable: boolean;
  repo_created_at: Date | null;
  last_fetched: Date | null;
  created_at: Date;
  /** When it was last imported, or seen on a radar. */
  last_wanted_at: Date;
  sync_state: SyncState;
  sync_error: string | null;
  sync_failures: number;
  /** When the next sync is due. During a sync, this is when the replica's claim expires. */
  next_sync_at: Date;
  /** The day number up to which the star history has been backfilled. */
  history_day: number | null;
  /** A fingerprint that changes whenever the releases do. Null until they have been read once. */
  releases_mark: string | null;
  /** The sequence number of the repository's latest event. */
  events: number;
  /** When to go on reading older weeks and closings from GitHub. Null if nothing is left to read. */
  backfill_at: Date | null;
  backfill_position: BackfillPosition | null;
  has_all_weeks: boolean;
  /** The latest days on which issues were closed, oldest first. */
  closing_days: number[];
  /** The day up to which `closing_days` is complete. Null if it may have a gap. */
  closings_read_day: number | null;
  stall: Stall | null;
  /** Null until it has been determined once. */
  stall_state: StallState | null;
}
export const Repository = defineEntity<Repository>('repositories', {
  uuid: ['id'],
  int8: ['github_id'],
  text: [
    'node_id',
    'owner',
    'name',
    'full_name',
    'description',
    'language',
    'sync_state',
    'sync_error',
    'releases_mark',
    'stall_state',
  ],
  integer: ['current_stars', 'weekly_change', 'sync_failures', 'history_day', 'events', 'closings_read_day'],
  boolean: ['is_private', 'is_archived', 'is_imported', 'is_unreachable', 'has_all_weeks'],
  jsonb: ['backfill_position', 'closing_days', 'stall'],
  timestamptz: [
    'last_fetched',
    'created_at',
    'last_wanted_at',
    'next_sync_at',
    'last_reading_at',
    'repo_created_at',
    'backfill_at',
  ],
});

/** The sources of a reading, from the least trusted to the most. */
export const ORIGINS = ['backfill', 'import', 'live'] as const;
export type Origin = (typeof ORIGINS)[number];

export interface StarMetric {
  id: string;
  repository_id: string;
  recorded_at: Date;
  star_count: number;
  daily_change: number | null;
  weekly_change: number | null;
  growth_rate: number | null;
  is_spike: boolean;
  is_breakout: boolean;
  is_cold_start: boolean;
  is_decline: boolean;
  /** True for a suspected glitch, which is stored but shown as a gap. */
  is_held: boolean;
  origin: Origin;
}
export const StarMetric = defineEntity<StarMetric>('star_metrics', {
  uuid: ['id', 'repository_id'],
  timestamptz: ['recorded_at'],
  integer: ['star_count', 'weekly_change'],
  float8: ['daily_change', 'growth_rate'],
  boolean: ['is_spike', 'is_breakout', 'is_cold_start', 'is_decline', 'is_held'],
  text: ['origin'],
});

export interface IssueMetric {
  id: string;
  repository_id: string;
  recorded_at: Date;
  open_count: number;
  closed_count: number;
  total_count: number;
  velocity: number;
  avg_close_time: number | null;
}
export const IssueMetric = defineEntity<IssueMetric>('issue_metrics', {
  uuid: ['id', 'repository_id'],
  timestamptz: ['recorded_at'],
  integer: ['open_count', 'closed_count', 'total_count'],
  float8: ['velocity', 'avg_close_time'],
});

export interface Release {
  id: string;
  repository_id: string;
  github_id: number;
  version: string;
  tag_name: string;
  name: string | null;
  body: string | null;
  is_prerelease: boolean;
  published_at: Date;
  /** Null if the tag is not a version number. */
  level: ReleaseLevel | null;
  /** When its tag first counted as a release. Null if it has only ever been a prerelease. */
  stable_since: Date | null;
  created_at: Date;
}
export const Release = defineEntity<Release>('releases', {
  uuid: ['id', 'repository_id'],
  int8: ['github_id'],
  text: ['version', 'tag_name', 'name', 'body', 'level'],
  boolean: ['is_prerelease'],
  timestamptz: ['published_at', 'stable_since', 'created_at'],
});

export interface RepoCache {
  github_repo_id: number;
  cached_data: object;
  etag: string | null;
  fetched_at: Date;
  expires_at: Date;
}
export const RepoCache = defineEntity<RepoCache>('repo_cache', {
  int8: ['github_repo_id'],
  jsonb: ['cached_data'],
  text: ['etag'],
  timestamptz: ['fetched_at', 'expires_at'],
});

export const ENTITIES = [User, Radar, RadarRepo, Repository, StarMetric, IssueMetric, Release, RepoCache];
