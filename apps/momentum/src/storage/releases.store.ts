import type { Release as PresentedRelease, ReleaseSummary } from '@crowsnest/contracts';
import { uniqBy } from 'es-toolkit';
import { In } from 'typeorm';
import { addActivity } from '../activity/activity.store';
import { toJsonParameter, type Sql } from '../database/database';
import { Release, type Repository } from '../database/entities';
import { getReleaseLevel } from '../domain/release-level';
import { RELEASES_PER_SYNC } from '../github/rest-api';
import type { NewRelease } from '../github/schemas';

const UPDATED_COLUMNS = [
  'version',
  'tag_name',
  'name',
  'body',
  'is_prerelease',
  'published_at',
  'level',
  'stable_since',
];

type KnownRelease = Pick<Release, 'github_id' | 'tag_name' | 'published_at' | 'stable_since'>;

/**
 * Stores releases. A tag is announced once as a prerelease and once as a release, however often it is deleted and made
 * again. Nothing is announced at the first sync. Releases that GitHub no longer lists are kept.
 */
export async function saveReleases(
  sql: Sql,
  repository: Repository,
  list: readonly NewRelease[],
  now: Date,
): Promise<void> {
  if (list.length === 0) return;
  const known: KnownRelease[] = await sql.find(Release, {
    select: { github_id: true, tag_name: true, published_at: true, stable_since: true },
    where: { repository_id: repository.id },
    order: { published_at: 'ASC' },
  });
  const listedIds = new Set(list.map(({ github_id }) => github_id));
  const stable = [
    ...known.filter(({ stable_since }) => stable_since),
    ...list.filter(({ is_prerelease }) => !is_prerelease),
  ];
  // Deleting a release from a full page moves an old, unread one onto the page. That one is not new.
  const oldestKnown = (list.length > RELEASES_PER_SYNC / 2 && known[0]?.published_at) || new Date(0);

  const releases = uniqBy(list, ({ github_id }) => github_id).map((release) => {
    const { github_id, tag_name, published_at, is_prerelease } = release;
    const previous = known.filter((other) => other.github_id === github_id || other.tag_name === tag_name);
    const wasStableSince = previous.find(({ stable_since }) => stable_since)?.stable_since;
    const isPromoted = previous.length > 0 && !wasStableSince && !is_prerelease;
    // An edit keeps the time of publication, which is then that of the prerelease.
    const isEdited = isPromoted && previous.some((other) => other.published_at >= published_at);
    const occurredAt = isEdited && repository.releases_mark !== null ? now : published_at;
    const earlier = stable.filter((other) => other.published_at < published_at && other.tag_name !== tag_name);
    const level = getReleaseLevel(
      tag_name,
      earlier.map((other) => other.tag_name),
    );
    return {
      row: { ...release, level, stable_since: wasStableSince ?? (is_prerelease ? null : occurredAt) },
      previousIds: previous.map((other) => other.github_id),
      isNew: isPromoted || (previous.length === 0 && published_at >= oldestKnown),
      occurredAt,
    };
  });

  const replacedIds = releases.flatMap(({ previousIds }) => previousIds).filter((id) => !listedIds.has(id));
  if (replacedIds.length > 0) await sql.delete(Release, { repository_id: repository.id, github_id: In(replacedIds) });
  await sql.query(
    `INSERT INTO releases (repository_id, created_at, github_id, ${UPDATED_COLUMNS.join()})
     SELECT $2::uuid, $3::timestamptz, github_id, ${UPDATED_COLUMNS.join()} FROM jsonb_populate_recordset(NULL::releases, $1)
     ON CONFLICT (repository_id, github_id) DO UPDATE SET ${UPDATED_COLUMNS.map((column) => `${column} = excluded.${column}`).join()}`,
    [toJsonParameter(releases.map(({ row }) => row)), repository.id, now],
  );

  const newReleases = repository.releases_mark === null ? [] : releases.filter(({ isNew }) => isNew);
  if (newReleases.length === 0) return;
  // A release takes the place of its prerelease in the activity.
  await sql.query(
    `DELETE FROM activity WHERE repository_id = $1 AND type = 'release'
     AND (subject = ANY ($2) OR details -> 'release' ->> 'tagName' = ANY ($3))`,
    [repository.id, newReleases.flatMap(({ previousIds }) => previousIds), newReleases.map(({ row }) => row.tag_name)],
  );
  await addActivity(
    sql,
    newReleases.map(({ row, occurredAt }) => ({
      repositoryId: repository.id,
      type: 'release',
      subject: row.github_id,
      occurredAt: occurredAt.toISOString(),
      details: { release: toReleaseSummary(row), releaseLevel: row.level ?? undefined },
      isAnnounced: true,
    })),
  );
}

export function toRelease(release: NewRelease): PresentedRelease {
  return { ...toReleaseSummary(release), body: release.body };
}

export function toReleaseSummary({
  github_id,
  version,
  tag_name,
  name,
  is_prerelease,
  published_at,
}: NewRelease): ReleaseSummary {
  return {
    githubId: github_id,
    version,
    tagName: tag_name,
    name,
    isPrerelease: is_prerelease,
    publishedAt: published_at.toISOString(),
  };
}
