import {
  numberedEvent,
  SIGNALS,
  type Activity,
  type MomentumEvent,
  type Page,
  type PageQuery,
  type ReleaseTag,
} from '@crowsnest/contracts';
import { toJsonParameter, type Sql } from '../database/database';
import { readPage } from '../database/paging';
import { QUIET_DAYS } from '../domain/signals';
import { addToOutbox } from './outbox.store';
import { selectPrecedingRelease, takesReleaseLevel } from './release-conditions';

export interface NewActivity extends Pick<Activity, 'type' | 'occurredAt'> {
  readonly repositoryId: string;
  /** Makes the row unique: the id of a release, the id of a newcomer's row in `radar_seen_repos`, or else the day number. */
  readonly subject: number;
  /** Set if only this radar's owner may see it. */
  readonly radarId?: string;
  readonly details: Pick<Activity, 'metric' | 'release' | 'releaseLevel' | 'stall' | 'radar' | 'reason'>;
  readonly isAnnounced: boolean;
}

export interface ActivityRow {
  id: string;
  repository_id: string;
  type: Activity['type'];
  occurred_at: Date;
  details: NewActivity['details'];
  preceding_release: ReleaseTag | null;
  github_id: number;
  full_name: string;
}

/**
 * Stores activity, and writes an outbox event for each new row that is to be announced. The caller must hold the row
 * locks of the repositories.
 */
export async function addActivity(sql: Sql, activity: readonly NewActivity[]): Promise<void> {
  if (activity.length === 0) return;
  const toAnnounce = await sql.query<(ActivityRow & { is_private: boolean; events: number; channels: string[] })[]>(
    `WITH added AS (
       INSERT INTO activity (repository_id, type, subject, occurred_at, details, is_announced, radar_id)
       SELECT * FROM jsonb_to_recordset($1)
         AS a("repositoryId" uuid, type text, subject bigint, "occurredAt" timestamptz, details jsonb, "isAnnounced" boolean, "radarId" uuid)
       -- An announced signal suppresses the same signal for a week, even if a refresh has since replaced its reading.
       WHERE type <> ALL ($2::text[]) OR NOT EXISTS (
         SELECT FROM activity announced WHERE announced.repository_id = a."repositoryId" AND announced.type = a.type
           AND announced.is_announced AND announced.subject BETWEEN a.subject - ${QUIET_DAYS} AND a.subject - 1
       )
       ON CONFLICT (repository_id, type, subject) DO UPDATE SET details = excluded.details, is_announced = excluded.is_announced
       WHERE NOT activity.is_announced RETURNING *
     )
     SELECT added.*, ${selectPrecedingRelease('added')} AS preceding_release, github_id, full_name, is_private, events, ARRAY(
       SELECT DISTINCT jsonb_array_elements_text(channels)
       FROM radar_repos JOIN radars ON radars.id = radar_repos.radar_id JOIN users ON users.id = user_id
       WHERE github_repo_id = r.github_id AND deleted_at IS NULL AND (tells_private OR NOT r.is_private)
         AND radars.id = coalesce(added.radar_id, radars.id)
         AND (added.type <> 'release' OR ${takesReleaseLevel("added.details ->> 'releaseLevel'")})
       ORDER BY 1
     ) AS channels
     FROM added JOIN repositories r ON r.id = repository_id
     WHERE is_announced ORDER BY occurred_at, subject, type`,
    [toJsonParameter(activity), SIGNALS],
  );
  if (toAnnounce.length === 0) return;

  const numbers = new Map<string, number>();
  const events = toAnnounce.map((row): MomentumEvent => {
    const number = (numbers.get(row.repository_id) ?? row.events) + 1;
    numbers.set(row.repository_id, number);
    const data = { activity: toActivity(row), isPrivate: row.is_private, channels: row.channels };
    return numberedEvent('momentum', number, {
      type: `crowsnest.momentum.${row.type}.v1`,
      time: data.activity.occurredAt,
      subject: String(row.github_id),
      data,
    });
  });
  await addToOutbox(sql, events);
  await sql.query(
    'UPDATE repositories r SET events = n.events FROM unnest($1::uuid[], $2::integer[]) AS n(id, events) WHERE r.id = n.id',
    [[...numbers.keys()], [...numbers.values()]],
  );
}

/** Row-level security limits the list to the caller's radars. */
export function listActivity(sql: Sql, query: PageQuery): Promise<Page<Activity>> {
  const select = `SELECT a.*, ${selectPrecedingRelease('a')} AS preceding_release, github_id, full_name, extract(epoch FROM occurred_at) AS rank, a.id::text AS tie
    FROM activity a JOIN repositories r ON r.id = repository_id WHERE github_id IN (SELECT github_repo_id FROM radar_repos)`;
  return readPage(sql, { name: 'activity', select, parameters: [], isDescending: true }, query, toActivity);
}

export function toActivity({
  id,
  type,
  occurred_at,
  github_id,
  full_name,
  details,
  preceding_release,
}: ActivityRow): Activity {
  return {
    id,
    type,
    occurredAt: occurred_at.toISOString(),
    githubRepoId: github_id,
    fullName: full_name,
    ...details,
    precedingRelease: preceding_release ?? undefined,
  };
}
