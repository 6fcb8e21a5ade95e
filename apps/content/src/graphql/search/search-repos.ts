import { invalidSearch } from '@crowsnest/contracts';
import { repoPositions, type Repository } from '@crowsnest/entities';
import { findAccount } from '../../model/accounts';
import { getUpdatePosition } from '../../model/repo-names';
import { readAll } from '../../paging/read-page';
import { fromItems } from '../../paging/sources';
import { buildRepoListing } from '../../repos/repo-listing';
import { connectListing, type Connection, type PagingArgs } from '../connection';
import type { GraphqlContext } from '../graphql-context';
import { parseRepoSearch } from './parse-repo-search';

/** Searches the repositories of the owners that the query names, which is what the filters of `gh repo list` do. */
export async function searchRepos(
  context: GraphqlContext,
  text: string,
  args: PagingArgs,
): Promise<Connection<Repository>> {
  const { owners, filters, sort, isDescending } = parseRepoSearch(text, context.viewer.username);
  const owned = await Promise.all(owners.map((owner) => listOwnedRepos(context, owner)));
  if (owned.every((repos) => !repos))
    throw invalidSearch(`Cannot search ${owners.join(', ')}: there is no such owner.`);
  const found = owned.flatMap((repos = []) => repos).filter((repo) => filters.every((passes) => passes(repo)));
  const source = fromItems(found, sort === 'updated' ? getUpdatePosition : repoPositions.byName);
  return connectListing(context, { sources: [source], isDescending, total: found.length }, args);
}

/** Returns those that the viewer can see, or undefined if there is no such owner. */
export async function listOwnedRepos(context: GraphqlContext, owner: string): Promise<Repository[] | undefined> {
  const { reader, viewer, services, budget } = context;
  const account = await findAccount(reader, owner);
  if (!account) return undefined;
  const selection = { visibility: 'all', type: 'owner' } as const;
  const { sources } = await buildRepoListing(services.table, account, viewer, selection, false);
  const repos = await readAll(services.table, sources);
  budget.spendItems(repos.length);
  return repos;
}
