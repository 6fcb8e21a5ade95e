import { fitsCharacters, ApiError, validationError } from '@crowsnest/contracts';
import type { RadarLimits } from '@crowsnest/settings';
import type { RadarRepo } from '../database/entities';

export function checkName(name: string, { nameCharacters }: RadarLimits): void {
  if (fitsCharacters(name, nameCharacters)) return;
  throw validationError([{ field: 'name', message: `must be at most ${nameCharacters} characters` }]);
}

export function checkRadarLimit(radars: number, { radarsPerUser }: RadarLimits): void {
  if (radars >= radarsPerUser)
    throw new ApiError('limit-reached', `A user has at most ${radarsPerUser} radars (CROWSNEST_RADARS_PER_USER).`);
}

/** `tracked` holds the entries of all the user's radars. A repository on several counts once. */
export function checkRepoLimits(
  tracked: readonly Pick<RadarRepo, 'radar_id' | 'github_repo_id'>[],
  radarId: string,
  repoId: number,
  limits: RadarLimits,
): void {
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
