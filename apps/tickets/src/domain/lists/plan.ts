/** Chooses the index from which a list is read. */
import type { Facets, StoredCounter } from '@crowsnest/entities';
import { minBy } from 'es-toolkit/array';
import { getListNames, SCOPES, sumCounts } from './facets';
import { getCountScope, getFilterLists, getStates, matchFacets, type Filters } from './filters';

export interface Plan {
  /** The smallest list that holds every match. Without it, all tickets in the wanted states have to be considered. */
  readonly list?: string;
  /** The number of tickets in that list. */
  readonly size: number;
  /** The number of tickets in the wanted states. */
  readonly stateSize: number;
  readonly matchCount: number;
  /** If false, `matchCount` is only an upper bound. */
  readonly isExact: boolean;
}

/** These lists have counters of their own. The others are counted among all tickets. */
const SCOPED_LIST = /^(?:team|assignee|cause)=/;

export function getNeededScopes(filters: Filters): string[] {
  return [
    SCOPES.all,
    getCountScope(filters).scope,
    ...getFilterLists(filters).filter((name) => SCOPED_LIST.test(name)),
  ];
}

export function planList(filters: Filters, counters: ReadonlyMap<string, readonly StoredCounter[]>): Plan {
  const count = (scope: string, matches: (facets: Partial<Facets>) => boolean): number =>
    Math.max(0, sumCounts(counters.get(scope) ?? [], matches));
  const states = getStates(filters);
  const isInState = (facets: Partial<Facets>): boolean => states.some((state) => state === facets.state);
  const lists = getFilterLists(filters).map((list) => ({
    list,
    size: SCOPED_LIST.test(list)
      ? count(list, isInState)
      : count(SCOPES.all, (facets) => isInState(facets) && getListNames(facets).includes(list)),
  }));
  const stateSize = count(SCOPES.all, isInState);
  const { scope, isExact } = getCountScope(filters);
  return {
    size: stateSize,
    ...minBy(lists, ({ size }) => size),
    stateSize,
    matchCount: count(scope, matchFacets(filters)),
    isExact,
  };
}

/** Estimates how many tickets of an index of this size must be read to find `wanted` matches. */
export function estimateReads({ matchCount, isExact }: Plan, indexSize: number, wanted: number): number {
  return isExact ? Math.max(wanted, Math.ceil((wanted * indexSize) / Math.max(1, matchCount))) : Infinity;
}
