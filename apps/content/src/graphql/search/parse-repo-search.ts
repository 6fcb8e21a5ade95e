import { invalidSearch, SEARCH_LIMITS, tokenizeSearch } from '@crowsnest/contracts';
import type { Repository } from '@crowsnest/entities';

type RepoFilter = (repo: Repository) => boolean;

export interface RepoSearch {
  readonly owners: readonly string[];
  readonly filters: readonly RepoFilter[];
  readonly sort: 'name' | 'updated';
  readonly isDescending: boolean;
}

const isFork: RepoFilter = ({ parent }) => parent !== undefined;
const isSource: RepoFilter = (repo) => !isFork(repo);

/** The filters that take no free text. */
const FIXED_FILTERS = new Map<string, RepoFilter>([
  ['is:public', ({ is_private }) => !is_private],
  ['is:private', ({ is_private }) => is_private],
  ['is:internal', () => false],
  ['archived:true', ({ is_archived }) => is_archived],
  ['archived:false', ({ is_archived }) => !is_archived],
  ['fork:true', () => true],
  ['fork:only', isFork],
  ['fork:false', isSource],
]);
const SORTS = ['sort:updated', 'sort:updated-desc', 'sort:updated-asc'];

/** As on GitHub, forks are left out unless `fork:` asks for them. */
export function parseRepoSearch(text: string, viewer: string): RepoSearch {
  const { queryCharacters } = SEARCH_LIMITS;
  if (text.length > queryCharacters) throw invalidSearch(`The search has more than ${queryCharacters} characters.`);
  const owners = new Set<string>();
  const filters: RepoFilter[] = [];
  const terms: string[] = [];
  for (const token of tokenizeSearch(text)) {
    if (token.type === 'text') {
      filters.push(({ repo_name, description = '' }) =>
        `${repo_name}\n${description}`.toLowerCase().includes(token.text.toLowerCase()),
      );
      continue;
    }
    if (token.type !== 'qualifier') throw invalidSearch(`A search of repositories does not support "${token.type}".`);
    const name = token.name;
    const value = token.value.toLowerCase();
    terms.push(`${name}:${value}`);
    if (['user', 'org', 'owner'].includes(name)) owners.add(value === '@me' ? viewer.toLowerCase() : value);
    else if (!SORTS.includes(`${name}:${value}`)) filters.push(parseFilter(name, value));
  }
  if (owners.size === 0) throw invalidSearch('A search of repositories must name an owner, with "user:" or "org:".');
  if (!terms.some((term) => term.startsWith('fork:'))) filters.push(isSource);
  const sort = terms.findLast((term) => SORTS.includes(term));
  return {
    owners: [...owners],
    filters,
    sort: sort ? 'updated' : 'name',
    isDescending: sort?.endsWith('-asc') === false,
  };
}

function parseFilter(name: string, value: string): RepoFilter {
  if (name === 'language') return ({ language }) => language?.toLowerCase() === value;
  if (name === 'topic') return ({ topics = [] }) => topics.includes(value);
  const filter = FIXED_FILTERS.get(`${name}:${value}`);
  if (!filter) throw invalidSearch(`A search of repositories does not support "${name}:${value}".`);
  return filter;
}
