/** Parts of queries about releases. */
import { WEEK_DAYS } from '../domain/signals';

/** True if the row `radars` takes releases of this level. */
export function takesReleaseLevel(level: string): string {
  return `(radars.release_level = 'all' OR ${level} IN ('major', radars.release_level))`;
}

export const GROWTH_SIGNALS = "('spike', 'breakout', 'coldStart')";

/**
 * The release in the week before the signal in the row of `activity` with this alias, as JSON. A release is preferred to a
 * prerelease. One from the signal's own day counts unless it appeared only after the snapshot that was announced.
 */
export function selectPrecedingRelease(activity: string): string {
  const endOfDay = `${activity}.occurred_at + interval '24 hours'`;
  return `(
    SELECT ${RELEASE_TAG} FROM releases
    WHERE ${activity}.type IN ${GROWTH_SIGNALS} AND repository_id = ${activity}.repository_id
      AND published_at >= ${activity}.occurred_at - ${WEEK_DAYS} * interval '24 hours' AND published_at < ${endOfDay}
      AND (published_at < ${activity}.occurred_at OR NOT ${activity}.is_announced OR created_at < ${endOfDay})
    ORDER BY is_prerelease, published_at DESC LIMIT 1
  )`;
}

/** A row of `releases` as a `ReleaseTag`. */
export const RELEASE_TAG = `jsonb_build_object('tagName', tag_name, 'isPrerelease', is_prerelease,
  'publishedAt', to_char(published_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))`;
