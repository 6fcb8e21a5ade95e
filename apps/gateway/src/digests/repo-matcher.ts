import { isRepoAllowed, passesRepoFilters, ROUTES, type Caller, type RepoFilters } from '@crowsnest/contracts';
import { memoize } from 'es-toolkit/function';
import type { BackendApi } from '../proxy/backend-api';

export type RepoMatcher = (repo: string) => Promise<boolean>;

/** Tests and watches do not know their team, so this asks the tickets service, once for each repository. */
export function createRepoMatcher(backends: BackendApi, filters: RepoFilters, caller: Caller): RepoMatcher {
  return memoize(async (repo: string) => {
    const isAllowed = isRepoAllowed(filters.repos, repo);
    if (!isAllowed || !filters.teams) return isAllowed;
    const { team } = await backends.get(ROUTES.getPolicy, { repo }, caller);
    return passesRepoFilters(filters, { repo, team });
  });
}
