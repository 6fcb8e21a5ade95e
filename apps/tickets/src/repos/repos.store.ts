import { fingerprintOf } from '@crowsnest/contracts';
import { countItems, buildPut, getIndexedItems, getItems, type Write } from '@crowsnest/dynamo';
import { TicketEntities, ticketKeys } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import type { FormattedItem } from 'dynamodb-toolbox/entity';
import { QueryCommand } from 'dynamodb-toolbox/table/actions/query';
import { bearsName, nameAlias, type Alias, type Repo } from './repo';

const REPOS_PER_READ = 50;

@Injectable()
export class ReposStore {
  constructor(private readonly entities: TicketEntities) {}

  getAliases(aliases: readonly string[]): Promise<Alias[]> {
    const keys = aliases.map((alias) => ticketKeys.alias({ alias }));
    return getItems(this.entities.alias, keys);
  }

  async getMany(ids: readonly string[]): Promise<Repo[]> {
    const keys = ids.map((id) => ticketKeys.repo({ id }));
    return (await getItems(this.entities.repo, keys)).map(fromItem);
  }

  /** Adds every repository that one of them was merged into. */
  async getWithHeirs(ids: readonly string[]): Promise<Repo[]> {
    const repos = await this.getMany(ids);
    const heirs = repos.flatMap(({ mergedInto }) => mergedInto ?? []);
    return heirs.length > 0 ? [...repos, ...(await this.getWithHeirs(heirs))] : repos;
  }

  async idsEverNamed(name: string): Promise<string[]> {
    const [alias] = await this.getAliases([nameAlias(name)]);
    return alias ? [alias.holder, ...(alias.namesakes ?? [])] : [];
  }

  /** More than one only where a name has passed from one repository to another. */
  async named(name: string): Promise<Repo[]> {
    return (await this.getMany(await this.idsEverNamed(name))).filter((repo) => bearsName(repo, name));
  }

  /** Every repository in the order of names, from a position in that order. */
  async *byName(from?: string): AsyncGenerator<Repo> {
    const command = this.entities.log
      .build(QueryCommand)
      .query({ index: 'GSI1', partition: ticketKeys.repos, range: from ? { gte: from } : undefined })
      .options({ limit: REPOS_PER_READ });
    for await (const { Items = [] } of command.paginate()) {
      yield* (await getIndexedItems(this.entities.repo, Items)).map(fromItem);
    }
  }

  count(): Promise<number> {
    return countItems(this.entities.log, ticketKeys.repos, 'GSI1');
  }

  putAlias(alias: Alias): Write {
    const item = { ...alias, version: alias.version + 1 };
    return buildPut(this.entities.alias, item, alias.version);
  }

  put({ id, version, ...state }: Repo): Write {
    const listing = ticketKeys.repoListing(id, fingerprintOf(state.name));
    const item = { id, version: version + 1, state: JSON.stringify(state), ...listing };
    return buildPut(this.entities.repo, item, version);
  }
}

function fromItem({ id, version, state }: FormattedItem<TicketEntities['repo']>): Repo {
  return { id, version, ...(JSON.parse(state) as Omit<Repo, 'id' | 'version'>) };
}
