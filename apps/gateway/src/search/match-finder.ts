import {
  INTERNAL_SEARCH_ROUTES,
  invalidSearch,
  listSearchNames,
  listWantedTexts,
  parseSearchQuery,
  SEARCH_LIMITS,
  type Caller,
  type Matches,
  type MatchRequest,
  type ResolvedSearchNames,
  type SearchExpression,
} from '@crowsnest/contracts';
import { UnavailableError } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { difference } from 'es-toolkit';
import { BackendApi } from '../proxy/backend-api';

export type SearchRequest = Omit<MatchRequest, 'names' | 'hiddenRepoIds'>;

export interface PermittedMatches extends Omit<Matches, 'repoIds'> {
  /** The words and phrases that the query looks for. */
  readonly texts: string[];
  /** True if the query can only match repositories or owners that do not exist, or that the caller cannot see. */
  readonly namesOnlyUnknownRepos: boolean;
}

const { match, listPrivateRepos, resolveNames, findHiddenRepos } = INTERNAL_SEARCH_ROUTES;
/** More than two are needed only while the index has yet to learn that repositories were hidden or deleted. */
const MAX_ROUNDS = 20;

/**
 * Finds and counts the matches that a caller may read. The index holds no rights. It names the repositories behind its
 * answer, the content service checks those, and the search is repeated without any that are hidden.
 */
@Injectable()
export class MatchFinder {
  constructor(private readonly backends: BackendApi) {}

  async find(caller: Caller, request: SearchRequest): Promise<PermittedMatches> {
    const { expression } = parseSearchQuery(request.query, { viewer: caller.login, isAdvanced: request.isAdvanced });
    if (request.offset >= SEARCH_LIMITS.results)
      throw invalidSearch(`Only the first ${SEARCH_LIMITS.results} search results are available.`);
    const limit = Math.min(request.limit, SEARCH_LIMITS.results - request.offset);
    const names = await this.resolveNames(caller, expression);
    const about = {
      texts: listWantedTexts(expression),
      namesOnlyUnknownRepos: namesOnlyUnknownRepos(expression, names),
    };

    const hiddenRepoIds: number[] = [];
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const { repoIds, ...matches } = await this.backends.post(
        match,
        { ...request, limit, names, hiddenRepoIds },
        caller,
      );
      const hidden = await this.findHidden(caller, repoIds);
      if (hidden.length === 0) return { ...matches, ...about };
      hiddenRepoIds.push(...hidden);
      // A count that stopped early may not have reached the other hidden repositories.
      if (round > 0 || matches.isTotalExact) continue;
      const { repoIds: privateIds } = await this.backends.get(listPrivateRepos, {}, caller);
      hiddenRepoIds.push(...(await this.findHidden(caller, difference(privateIds, repoIds))));
    }
    throw new UnavailableError('The search index is too far behind the changes of rights');
  }

  private async findHidden(caller: Caller, repoIds: readonly number[]): Promise<number[]> {
    return repoIds.length > 0 ? (await this.backends.post(findHiddenRepos, { repoIds }, caller)).repoIds : [];
  }

  private async resolveNames(caller: Caller, expression: SearchExpression): Promise<ResolvedSearchNames> {
    const names = listSearchNames(expression);
    if (Object.values(names).flat().length === 0) return { repos: [], owners: [], purgedLogins: [] };
    return this.backends.post(resolveNames, names, caller);
  }
}

function namesOnlyUnknownRepos(expression: SearchExpression, names: ResolvedSearchNames): boolean {
  const check = (operand: SearchExpression): boolean => namesOnlyUnknownRepos(operand, names);
  if (expression.type === 'and') return expression.operands.some(check);
  if (expression.type === 'or') return expression.operands.length > 0 && expression.operands.every(check);
  if (expression.type !== 'name') return false;
  const { field, value } = expression;
  return field === 'repo'
    ? !names.repos.some(({ name }) => name === value)
    : field === 'owner' && !names.owners.includes(value);
}
