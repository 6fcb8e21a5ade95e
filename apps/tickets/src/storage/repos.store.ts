import { isPattern, isRepoAllowed, matchesPattern, toFingerprint } from '@crowsnest/contracts';
import {
  buildPut,
  countItems,
  getIndexedItems,
  getItems,
  queryPages,
  readUntilWhole,
  type Write,
} from '@crowsnest/dynamo';
import { TicketEntities, ticketKeys } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { QueryCommand } from 'dynamodb-toolbox/table/actions/query';
import { uniqBy } from 'es-toolkit/array';
import { pMapIterable } from 'p-map';
import { getKeyPrefix } from '../domain/lists/name-prefixes';
import { hasName, toNameAlias, type Alias } from '../domain/repo/aliases';
import type { Repo } from '../domain/repo/repo';
import { parseRepo, serializeRepo, type LinkedVersions } from './repo.mapper';

/** How many repositories of a long list of ids to hold in memory at a time. */
export const REPOS_PER_BATCH = 400;
const REPOS_PER_READ = 50;
const IDS_PER_READ = 250;
const CONCURRENT_QUERIES = 8;
const LAST_CHARACTER = '\u{10ffff}';

/** A repository's entry in the index of names. */
export interface RepoListing {
  readonly key: string;
  readonly fingerprint: string;
  readonly id: string;
}

@Injectable()
export class ReposStore {
  constructor(private readonly entities: TicketEntities) {}

  getAliases(aliases: readonly string[]): Promise<Alias[]> {
    const keys = aliases.map((alias) => ticketKeys.alias({ alias }));
    return getItems(this.entities.alias, keys);
  }

  async getMany(ids: readonly string[]): Promise<Repo[]> {
    const keys = ids.map((id) => ticketKeys.repo({ id }));
    return (await getItems(this.entities.repo, keys)).map(parseRepo);
  }

  /** Also returns every repository that one of them was merged into, as it was after that merge or later. */
  async getWithMergeTargets(ids: readonly string[]): Promise<Repo[]> {
    const repos = await this.getMany(ids);
    const merged = repos.filter(({ identity }) => identity.mergedInto);
    if (merged.length === 0) return repos;
    const targets = await readUntilWhole(
      () => this.getWithMergeTargets(merged.flatMap(({ identity }) => identity.mergedInto ?? [])),
      (found) =>
        merged.every(({ identity, mergeTargetVersion = 0 }) =>
          found.some(({ id, version }) => id === identity.mergedInto && version >= mergeTargetVersion),
        ),
    );
    // A target that was asked for too has been read twice, and the second copy is the newer.
    return uniqBy([...targets, ...repos], ({ id }) => id);
  }

  /** Returns the ids of the repositories that have this name, or once had it. */
  async findIdsEverNamed(name: string): Promise<string[]> {
    const [alias] = await this.getAliases([toNameAlias(name)]);
    return alias ? [alias.holder, ...(alias.namesakes ?? [])] : [];
  }

  /** Returns more than one only if the name has passed from one repository to another. */
  async findByName(name: string): Promise<Repo[]> {
    return (await this.getMany(await this.findIdsEverNamed(name))).filter((repo) => hasName(repo, name));
  }

  /** Yields the repositories in order of name, starting at the sort key `from`. */
  async *scanByName(from?: string): AsyncGenerator<Repo> {
    const command = this.entities.log
      .build(QueryCommand)
      .query({ index: 'GSI1', partition: ticketKeys.repos, range: from ? { gte: from } : undefined })
      .options({ limit: REPOS_PER_READ });
    for await (const { Items = [] } of command.paginate()) {
      yield* (await getIndexedItems(this.entities.repo, Items)).map(parseRepo);
    }
  }

  /** Takes a name, or a pattern. For a pattern, it reads at most `maxRead` of the names that start like it. */
  async *scanMatching(scope: string, maxRead = Infinity): AsyncGenerator<Repo> {
    if (!isPattern(scope)) return yield* await this.findByName(scope);
    const pattern = toFingerprint(scope);
    const prefix = getKeyPrefix(pattern);
    let readCount = 0;
    for await (const repo of this.scanByName(prefix)) {
      const name = toFingerprint(repo.identity.name);
      if (!name.startsWith(prefix) || ++readCount > maxRead) return;
      if (matchesPattern(pattern, name)) yield repo;
    }
  }

  /** Reads only the index, which may lag. */
  async listIdsMatching(pattern: string): Promise<string[]> {
    const ids: string[] = [];
    for await (const { fingerprint, id } of this.scanPrefix(getKeyPrefix(pattern)))
      if (isRepoAllowed([pattern], fingerprint)) ids.push(id);
    return ids;
  }

  /** Yields the index's entries whose keys have one of the prefixes, in that order, beginning after the key `after`. */
  async *scanListings(prefixes: readonly string[], after?: string): AsyncGenerator<RepoListing> {
    const start = async (prefix: string): Promise<[IteratorResult<RepoListing>, AsyncGenerator<RepoListing>]> => {
      const listings = this.scanPrefix(prefix, after);
      return [await listings.next(), listings];
    };
    for await (const [first, rest] of pMapIterable(prefixes, start, { concurrency: CONCURRENT_QUERIES })) {
      if (!first.done) yield first.value;
      yield* rest;
    }
  }

  count(): Promise<number> {
    return countItems(this.entities.log, ticketKeys.repos, 'GSI1');
  }

  putAlias(alias: Alias, holderVersion: number): Write {
    return buildPut(this.entities.alias, { ...alias, holderVersion, version: alias.version + 1 }, alias.version);
  }

  put(repo: Repo, linked: LinkedVersions = repo): Write {
    const { id, version, identity } = repo;
    const listing = ticketKeys.repoListing(id, toFingerprint(identity.name));
    return buildPut(
      this.entities.repo,
      { id, version: version + 1, state: serializeRepo(repo, linked), ...listing },
      version,
    );
  }

  private async *scanPrefix(prefix: string, after = ''): AsyncGenerator<RepoListing> {
    const from = after.startsWith(prefix) ? after : prefix;
    const query = {
      IndexName: 'GSI1',
      KeyConditionExpression: `GSI1PK = :partition${prefix ? ' AND GSI1SK BETWEEN :from AND :to' : from && ' AND GSI1SK >= :from'}`,
      ExpressionAttributeValues: {
        ':partition': ticketKeys.repos,
        ':from': from || undefined,
        ':to': prefix ? prefix + LAST_CHARACTER : undefined,
      },
      Limit: IDS_PER_READ,
    };
    for await (const { Items = [] } of queryPages(this.entities.log, query)) {
      for (const { GSI1SK: key } of Items as { GSI1SK: string }[]) {
        const nameEnd = key.lastIndexOf('#');
        if (key !== after) yield { key, fingerprint: key.slice(0, nameEnd), id: key.slice(nameEnd + 1) };
      }
    }
  }
}
