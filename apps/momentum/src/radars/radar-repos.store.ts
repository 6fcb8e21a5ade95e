/** These queries do not filter by user, because row-level security does. */
import {
  ApiError,
  SIGNALS,
  type Momentum,
  type Page,
  type PageQuery,
  type RadarRepository,
  type ReleaseTag,
  type Signal,
} from '@crowsnest/contracts';
import { GROWTH_SIGNALS, RELEASE_TAG, selectPrecedingRelease } from '../activity/release-conditions';
import type { Sql } from '../database/database';
import type { RadarRepo, Repository } from '../database/entities';
import { readPage } from '../database/paging';
import { startOfDay, toDayNumber } from '../domain/days';
import { LIST_TTL_MS } from '../domain/freshness';
import { describeMomentum } from '../domain/momentum';
import { WEEK_DAYS } from '../domain/signals';
import { toTrackedRepository } from '../storage/repositories.store';

type EntryRow = Repository &
  Pick<RadarRepo, 'added_at' | 'is_pinned' | 'momentum'> & {
    ticket_id: string | null;
    red_since: Date | null;
    recent_stars: (number | null)[];
    /** In the order of `SIGNALS`. */
    fired: (boolean | null)[];
    release: ReleaseTag | null;
    /** For each signal, the release before it last began to fire. */
    preceding_releases: Partial<Record<Signal, ReleaseTag | null>> | null;
  };

const SPARKLINE_DAYS = 30;

/**
 * `$2` is the start of today. Entries that a source ranks come first, the one with the most momentum at the top. If a
 * name has belonged to several repositories it has several tickets, and a red one is preferred.
 */
const SELECT_ENTRIES = `SELECT r.*, added_at, is_pinned, momentum, ticket_id, red_since,
    coalesce(-(momentum ->> 'score')::float8, CASE WHEN is_pinned THEN extract(epoch FROM added_at) ELSE 1.0 / (current_stars + 1) END) AS rank,
    github_id::text AS tie,
    ARRAY(
      SELECT star_count FROM generate_series(1 - ${SPARKLINE_DAYS}, 0) AS days(day) LEFT JOIN star_metrics m
      ON repository_id = r.id AND NOT is_held AND recorded_at = $2::timestamptz + day * interval '24 hours' ORDER BY day
    ) AS recent_stars,
    (
      SELECT ARRAY[bool_or(is_spike), bool_or(is_breakout), bool_or(is_cold_start), bool_or(is_decline)] FROM star_metrics
      WHERE repository_id = r.id AND recorded_at > $2::timestamptz - ${WEEK_DAYS} * interval '24 hours'
    ) AS fired,
    (SELECT ${RELEASE_TAG} FROM releases WHERE repository_id = r.id ORDER BY published_at DESC LIMIT 1) AS release,
    (
      SELECT jsonb_object_agg(type, ${selectPrecedingRelease('latest')}) FROM (
        SELECT DISTINCT ON (type) * FROM activity WHERE repository_id = r.id AND type IN ${GROWTH_SIGNALS} ORDER BY type, occurred_at DESC
      ) latest
    ) AS preceding_releases
  FROM radar_repos JOIN repositories r ON github_id = github_repo_id
  LEFT JOIN LATERAL (SELECT * FROM ci_states WHERE repo = lower(r.full_name) ORDER BY red_since, ticket_id LIMIT 1) ci ON true
  WHERE radar_id = $1`;

export function listRadarRepos(sql: Sql, radarId: string, query: PageQuery, now: Date): Promise<Page<RadarRepository>> {
  return readPage(
    sql,
    { name: 'radar repos', select: SELECT_ENTRIES, parameters: [radarId, startOfDay(toDayNumber(now))] },
    query,
    (row: EntryRow) => toRadarRepository(row, now),
  );
}

export async function getRadarRepo(sql: Sql, radarId: string, repoId: number, now: Date): Promise<RadarRepository> {
  const [row] = await sql.query<EntryRow[]>(`${SELECT_ENTRIES} AND github_id = $3`, [
    radarId,
    startOfDay(toDayNumber(now)),
    repoId,
  ]);
  if (!row) throw notOnRadarError();
  return toRadarRepository(row, now);
}

export function notOnRadarError(): ApiError {
  return new ApiError('not-found', 'That repository is not on this radar.');
}

function toRadarRepository(row: EntryRow, now: Date): RadarRepository {
  const { is_pinned, ticket_id, red_since } = row;
  const momentum = withOwnGain(row);
  const signals = SIGNALS.filter((_, index) => row.fired[index]);
  return {
    ...toTrackedRepository(row, LIST_TTL_MS, now),
    addedAt: row.added_at.toISOString(),
    isPinned: is_pinned,
    momentum,
    reason: (momentum ?? !is_pinned) ? describeMomentum(momentum, now) : null,
    recentStars: row.recent_stars,
    signals,
    precedingRelease: signals.map((signal) => row.preceding_releases?.[signal]).find(Boolean) ?? null,
    latestRelease: row.release,
    ci: ticket_id
      ? { status: red_since ? 'red' : 'green', ticketId: ticket_id, redSince: red_since?.toISOString() ?? null }
      : null,
  };
}

/** A repository that was tracked before it became a candidate has counts from other times of day. Only one gain is shown. */
function withOwnGain({ momentum, weekly_change, last_reading_at }: EntryRow): Momentum | null {
  if (!momentum || weekly_change === null || last_reading_at?.toISOString() !== momentum.recordedAt) return momentum;
  return { ...momentum, gain: weekly_change, days: WEEK_DAYS };
}
