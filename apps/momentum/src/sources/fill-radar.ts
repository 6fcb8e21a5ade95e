import { difference } from 'es-toolkit';
import { In } from 'typeorm';
import { addActivity } from '../activity/activity.store';
import type { MomentumConfig } from '../common/momentum.config';
import type { Sql } from '../database/database';
import { Radar, RadarRepo, Repository } from '../database/entities';
import { getFirstRetainedDay, toDayNumber } from '../domain/days';
import { describeMomentum, isMomentumCurrent } from '../domain/momentum';
import { chooseEntries } from '../domain/radar-filling';
import { getRepository, lockByGithubIds, resumeTracking, saveDetails } from '../storage/repositories.store';
import { recordReadings } from '../storage/star-metrics.store';
import { CANDIDATE_DAYS, listCandidates, lockCandidates, toReadings, type CandidateRow } from './candidates.store';
import { markEntriesSeen } from './seen-repos.store';
import { findSource } from './sources.store';

/**
 * Puts the candidates with the most momentum on a radar, from what is stored. It takes the owner's row lock, as every
 * change that is subject to their limits does.
 */
export async function fillRadar(sql: Sql, radarId: string, now: Date, config: MomentumConfig): Promise<void> {
  const [radar] = await sql.query<Radar[]>(
    'SELECT radars.* FROM radars JOIN users ON users.id = user_id WHERE radars.id = $1 FOR UPDATE OF users',
    [radarId],
  );
  const source = await findSource(sql, radarId);
  if (!radar || !source?.listed_at) return;
  const entries = await sql.query<RadarRepo[]>(
    'SELECT e.* FROM radar_repos e JOIN radars ON radars.id = radar_id WHERE user_id = $1 ORDER BY added_at',
    [radar.user_id],
  );
  const candidates = await listCandidates(sql, source);
  const chosen = chooseEntries({
    radarId,
    entries,
    candidates,
    limits: config.limits,
    maxChosen: source.source.limit,
    keepsEntries: source.coverage === 'incomplete' || source.error !== null,
    now,
  });

  const before = entries
    .filter(({ radar_id, is_pinned }) => radar_id === radarId && !is_pinned)
    .map((entry) => entry.github_repo_id);
  await sql.delete(RadarRepo, { radar_id: radarId, github_repo_id: In(difference(before, chosen)) });
  const addedIds = difference(chosen, before);
  // As in a sync, repositories are locked all at once, and before candidates.
  const stored = await lockByGithubIds(sql, addedIds);
  const added = await lockCandidates(sql, addedIds);
  const repositories = await startTracking(sql, added, stored, now, config);
  await sql.query(
    'INSERT INTO radar_repos (radar_id, github_repo_id, added_at, is_pinned) SELECT $1, unnest($2::bigint[]), $3, false',
    [radarId, added.map(({ github_id }) => github_id), now],
  );
  await sql.query(
    `UPDATE radar_repos e SET momentum = (
       SELECT momentum FROM candidate_repos JOIN radar_candidates ON github_id = github_repo_id
       WHERE source_id = $2 AND github_id = e.github_repo_id
     ) WHERE radar_id = $1`,
    [radarId, source.id],
  );

  const firstSeen = await markEntriesSeen(sql, radarId);
  if (!source.has_been_ranked) return;
  await addActivity(
    sql,
    added.flatMap(({ github_id, momentum }) => {
      const subject = firstSeen.get(github_id);
      const repository = repositories.get(github_id);
      // A repository that only fills free room is not reported as a newcomer.
      if (!subject || !repository || !momentum || momentum.gain <= 0 || !isMomentumCurrent(momentum, now)) return [];
      const details = { radar: { id: radarId, name: radar.name }, reason: describeMomentum(momentum, now) };
      return {
        repositoryId: repository.id,
        type: 'newcomer',
        subject,
        radarId,
        occurredAt: now.toISOString(),
        details,
        isAnnounced: true,
      } as const;
    }),
  );
}

/** Stores candidates as repositories, with the counts that they already have. Returns those by GitHub's id. */
async function startTracking(
  sql: Sql,
  candidates: readonly CandidateRow[],
  stored: readonly Repository[],
  now: Date,
  { thresholds, retentionDays }: MomentumConfig,
): Promise<Map<number, Repository>> {
  const repositories = new Map<number, Repository>();
  for (const { github_id, details, fetched_at, counts, history } of candidates) {
    // The listing may be from before it turned private, so only a sync can show that it is back.
    if (!stored.some((row) => row.github_id === github_id && row.is_unreachable))
      await saveDetails(sql, [{ repo: details }], fetched_at, thresholds);
    const repository = await getRepository(sql, String(github_id));
    repositories.set(github_id, repository);
    await resumeTracking(sql, [repository.id], now);

    const fetchedDay = toDayNumber(fetched_at);
    const firstDay = Math.max((repository.history_day ?? -1) + 1, getFirstRetainedDay(now, retentionDays));
    const readings = toReadings(counts)
      .filter(({ day }) => day >= firstDay && day < toDayNumber(now))
      .map((reading) => ({ ...reading, origin: 'backfill' as const }));
    await recordReadings(sql, [{ repositoryId: repository.id, readings }], thresholds);
    // If more days are kept than a candidate has, the first sync reads them.
    if (history === 'read' && firstDay <= fetchedDay && firstDay >= fetchedDay - CANDIDATE_DAYS)
      await sql.update(Repository, { id: repository.id }, { history_day: fetchedDay });
  }
  return repositories;
}
