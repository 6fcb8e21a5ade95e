import { ApiError, fitsCharacters, validationError, type Momentum } from '@crowsnest/contracts';
import type { RadarLimits } from '@crowsnest/settings';
import { difference, partition, sortBy, union } from 'es-toolkit';

export interface Entry {
  readonly radar_id: string;
  readonly github_repo_id: number;
  readonly is_pinned: boolean;
  readonly momentum: Momentum | null;
}

export function checkName(name: string, { nameCharacters }: RadarLimits): void {
  if (fitsCharacters(name, nameCharacters)) return;
  throw validationError([{ field: 'name', message: `must be at most ${nameCharacters} characters` }]);
}

export function checkRadarLimit(radarCount: number, { radarsPerUser }: RadarLimits): void {
  if (radarCount >= radarsPerUser)
    throw new ApiError('limit-reached', `A user has at most ${radarsPerUser} radars (CROWSNEST_RADARS_PER_USER).`);
}

/**
 * Returns the entries that must go so that a person can add a repository: those with the least momentum among the ones
 * that sources chose. Throws if pinned entries leave no room. `entries` holds those of all the user's radars.
 */
export function findEntriesToDisplace<Row extends Entry>(
  entries: readonly Row[],
  radarId: string,
  repoId: number,
  limits: RadarLimits,
): Row[] {
  const [pinned, chosen] = partition(entries, ({ is_pinned }) => is_pinned);
  checkRepoLimits(pinned, radarId, repoId, limits);
  const weakestFirst = sortBy(chosen, [({ momentum }) => momentum?.score ?? 0]);
  const isOnRadar = ({ radar_id }: Entry): boolean => radar_id === radarId;
  const displaced =
    entries.filter(isOnRadar).length >= limits.reposPerRadar ? weakestFirst.filter(isOnRadar).slice(0, 1) : [];

  const tracked = new Set(difference(entries, displaced).map(({ github_repo_id }) => github_repo_id));
  if (tracked.has(repoId) || tracked.size < limits.reposPerUser) return displaced;
  const pinnedIds = new Set(pinned.map(({ github_repo_id }) => github_repo_id));
  const weakestId = difference(weakestFirst, displaced).find(
    ({ github_repo_id }) => !pinnedIds.has(github_repo_id),
  )?.github_repo_id;
  return union(
    displaced,
    chosen.filter(({ github_repo_id }) => github_repo_id === weakestId),
  );
}

/** A repository that is on several radars counts once. */
function checkRepoLimits(tracked: readonly Entry[], radarId: string, repoId: number, limits: RadarLimits): void {
  const onRadar = tracked.filter(({ radar_id }) => radar_id === radarId);
  if (onRadar.some(({ github_repo_id }) => github_repo_id === repoId)) {
    throw validationError([{ field: 'repo', message: 'is on this radar already' }], 'already-tracked');
  }
  if (onRadar.length >= limits.reposPerRadar) {
    throw new ApiError(
      'limit-reached',
      `A radar holds at most ${limits.reposPerRadar} repositories (CROWSNEST_REPOS_PER_RADAR).`,
    );
  }
  const distinct = new Set(tracked.map(({ github_repo_id }) => github_repo_id));
  if (!distinct.has(repoId) && distinct.size >= limits.reposPerUser) {
    throw new ApiError(
      'limit-reached',
      `A user's radars hold at most ${limits.reposPerUser} repositories together (CROWSNEST_REPOS_PER_USER).`,
    );
  }
}
