/** The queries for feeds and digests, whose readers have not signed in. Only public repositories are included. */
import { truncate, type Activity, type RadarDigest } from '@crowsnest/contracts';
import { orderBy } from 'es-toolkit';
import { v5 as nameBasedUuid } from 'uuid';
import { toActivity, type ActivityRow } from '../activity/activity.store';
import { selectPrecedingRelease, takesReleaseLevel } from '../activity/release-conditions';
import type { Sql } from '../database/database';
import type { Radar, Release } from '../database/entities';
import { startOfDay } from '../domain/days';
import { WEEK_DAYS } from '../domain/signals';
import { toReleaseSummary } from '../storage/releases.store';
import { IS_PUBLIC } from '../storage/repositories.store';

export interface FeedItem {
  readonly activity: Activity;
  /** A release's notes. */
  readonly notes?: string | null;
}

type ReleaseRow = Release & { repo_id: number; full_name: string; occurred_at: Date };

const MAX_NOTES_CHARACTERS = 10_000;

/** `$1` is the radar. A repository's activity is listed from one week before it was added to the radar. */
const ENTRIES = `(
  SELECT r.id, github_id, full_name, added_at - ${WEEK_DAYS} * interval '24 hours' AS listed_since
  FROM radar_repos JOIN repositories r ON github_id = github_repo_id WHERE radar_id = $1 AND ${IS_PUBLIC}
) entries`;

const OF_ACTIVE_USER = 'SELECT radars.* FROM radars JOIN users ON users.id = user_id WHERE deleted_at IS NULL';

export async function findRadarByFeedKey(sql: Sql, keyHash: string): Promise<Radar | undefined> {
  return (await sql.query<Radar[]>(`${OF_ACTIVE_USER} AND feed_key_hash = $1`, [keyHash]))[0];
}

export function listRadarsInDigest(sql: Sql, channelId: string): Promise<Radar[]> {
  return sql.query(`${OF_ACTIVE_USER} AND digest_channels ? $1 ORDER BY radars.created_at, radars.id`, [channelId]);
}

/**
 * Returns the newest signals and releases from `from` up to but not including `to`. An item keeps its id when it is
 * analyzed again, or when its release is made again.
 */
export async function listFeedItems(
  sql: Sql,
  radarId: string,
  from: Date,
  to: Date,
  limit: number,
): Promise<FeedItem[]> {
  const isInPeriod = 'occurred_at >= greatest(listed_since, $2) AND occurred_at < $3';
  const signals = await sql.query<(ActivityRow & { subject: number })[]>(
    `SELECT a.*, ${selectPrecedingRelease('a')} AS preceding_release, github_id, full_name
     FROM ${ENTRIES} JOIN activity a ON repository_id = entries.id
     WHERE type <> 'release' AND coalesce(radar_id, $1) = $1 AND ${isInPeriod} ORDER BY occurred_at DESC LIMIT ${limit}`,
    [radarId, from, to],
  );
  const releases = await sql.query<ReleaseRow[]>(
    `SELECT releases.github_id, version, tag_name, releases.name, left(body, ${MAX_NOTES_CHARACTERS + 1}) AS body, is_prerelease,
       published_at, level, stable_since, occurred_at, entries.github_id AS repo_id, full_name
     FROM ${ENTRIES} JOIN releases ON repository_id = entries.id JOIN radars ON radars.id = $1,
       LATERAL (SELECT coalesce(stable_since, published_at) AS occurred_at) dated
     WHERE ${takesReleaseLevel('level')} AND ${isInPeriod} ORDER BY occurred_at DESC LIMIT ${limit}`,
    [radarId, from, to],
  );
  const toId = (...parts: unknown[]): string => nameBasedUuid(JSON.stringify(parts), radarId);
  const items: FeedItem[] = [
    ...signals.map((row) => ({ activity: { ...toActivity(row), id: toId(row.github_id, row.type, row.subject) } })),
    ...releases.map((row) => ({
      activity: {
        id: toId(row.repo_id, row.tag_name, row.stable_since !== null),
        type: 'release' as const,
        occurredAt: row.occurred_at.toISOString(),
        githubRepoId: row.repo_id,
        fullName: row.full_name,
        release: toReleaseSummary(row),
        releaseLevel: row.level ?? undefined,
      },
      notes: row.body && truncate(row.body, MAX_NOTES_CHARACTERS),
    })),
  ];
  return orderBy(items, [({ activity }) => activity.occurredAt], ['desc']).slice(0, limit);
}

/** The gains in the week that ends with `lastDay`, highest first. A reading on the day after shows that day's end. */
export function listWeeklyGains(sql: Sql, radarId: string, lastDay: number): Promise<RadarDigest['topMovers']> {
  return sql.query(
    `SELECT github_id AS "githubRepoId", full_name AS "fullName", weekly_change AS gain, star_count AS stars
     FROM ${ENTRIES}, LATERAL (
       SELECT * FROM star_metrics WHERE repository_id = entries.id AND weekly_change IS NOT NULL AND recorded_at BETWEEN $2 AND $3
       ORDER BY recorded_at DESC LIMIT 1
     ) latest WHERE weekly_change > 0 ORDER BY weekly_change DESC, github_id`,
    [radarId, startOfDay(lastDay - 1), startOfDay(lastDay + 1)],
  );
}
