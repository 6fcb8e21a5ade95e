import type { Release as PresentedRelease } from '@crowsnest/contracts';
import { addActivity } from '../activity/activity.store';
import { toJsonParameter, type Sql } from '../database/database';
import { Release, type Repository } from '../database/entities';
import { RELEASES_PER_SYNC } from '../github/rest-api';
import type { NewRelease } from '../github/schemas';

/**
 * Stores releases, and announces each new one once, except at the first sync. Releases that GitHub no longer lists are
 * kept.
 */
export async function saveReleases(
  sql: Sql,
  repository: Repository,
  list: readonly NewRelease[],
  now: Date,
): Promise<void> {
  if (list.length === 0) return;
  const known = await sql.find(Release, {
    select: { github_id: true, published_at: true },
    where: { repository_id: repository.id },
    order: { published_at: 'ASC' },
  });
  await sql.query(
    `INSERT INTO releases (repository_id, created_at, github_id, version, tag_name, name, body, is_prerelease, published_at)
     SELECT DISTINCT ON (github_id) $2::uuid, $3::timestamptz, github_id, version, tag_name, name, body, is_prerelease, published_at
     FROM jsonb_populate_recordset(NULL::releases, $1)
     ON CONFLICT (repository_id, github_id) DO UPDATE SET (version, tag_name, name, body, is_prerelease, published_at) =
       (excluded.version, excluded.tag_name, excluded.name, excluded.body, excluded.is_prerelease, excluded.published_at)`,
    [toJsonParameter(list), repository.id, now],
  );
  if (repository.releases_mark === null) return;

  const knownIds = new Set(known.map(({ github_id }) => github_id));
  // Deleting a release from a full page moves an old, unread one onto the page. That one is not new.
  const oldestKnown = (list.length > RELEASES_PER_SYNC / 2 && known[0]?.published_at) || new Date(0);
  const newReleases = list.filter(
    ({ github_id, published_at }) => !knownIds.has(github_id) && published_at >= oldestKnown,
  );
  await addActivity(
    sql,
    newReleases.map(toReleaseSummary).map((release) => ({
      repositoryId: repository.id,
      type: 'release',
      subject: release.githubId,
      occurredAt: release.publishedAt,
      details: { release },
      isAnnounced: true,
    })),
  );
}

export function toRelease(release: NewRelease): PresentedRelease {
  return { ...toReleaseSummary(release), body: release.body };
}

function toReleaseSummary({
  github_id,
  version,
  tag_name,
  name,
  is_prerelease,
  published_at,
}: NewRelease): Omit<PresentedRelease, 'body'> {
  return {
    githubId: github_id,
    version,
    tagName: tag_name,
    name,
    isPrerelease: is_prerelease,
    publishedAt: published_at.toISOString(),
  };
}
