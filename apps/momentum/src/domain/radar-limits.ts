import { ApiError, fitsCharacters, validationError } from '@crowsnest/contracts';
import type { RadarLimits } from '@crowsnest/settings';

export function checkName(name: string, { nameCharacters }: RadarLimits): void {
  if (fitsCharacters(name, nameCharacters)) return;
  throw validationError([{ field: 'name', message: `must be at most ${nameCharacters} characters` }]);
}

export function checkRadarLimit(radarCount: number, { radarsPerUser }: RadarLimits): void {
  if (radarCount >= radarsPerUser)
    throw new ApiError('limit-reached', `A user has at most ${radarsPerUser} radars (CROWSNEST_RADARS_PER_USER).`);
}

/** `tracked` holds the entries of all the user's radars. A repository that is on several radars counts once. */
export function checkRepoLimits(
  tracked: readonly { radar_id: string; github_repo_id: number }[],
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
