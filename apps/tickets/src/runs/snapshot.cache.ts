import type { Ticket } from '@crowsnest/contracts';
import { MINUTE_MS } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Alias } from '../domain/repo/aliases';
import type { Repo } from '../domain/repo/repo';
import { createSnapshot, type Snapshot, type UnitOfWork } from '../domain/repo/unit-of-work';
import { SnapshotLoader } from '../storage/snapshot.loader';

interface Entry {
  readonly aliases: readonly Alias[];
  readonly repo: Repo;
  readonly ticket: Ticket | undefined;
}

/** Sizes are counted in workflows, which make up most of a repository's state. */
const CACHE_SIZE = 20_000;
const BASE_ENTRY_SIZE = 4;

/**
 * Keeps the repositories that this replica wrote last, so that their next runs need no read. An entry may be out of
 * date: a write that is based on it then fails its version check, and is retried from the store.
 */
@Injectable()
export class SnapshotCache {
  private readonly entries = new LRUCache<string, Entry>({
    maxSize: CACHE_SIZE,
    sizeCalculation: ({ repo }) => BASE_ENTRY_SIZE + repo.ci.workflows.length,
    ttl: 5 * MINUTE_MS,
  });

  constructor(private readonly loader: SnapshotLoader) {}

  /** Pairs each item with a snapshot of everything that its aliases lead to. */
  async load<T extends { readonly aliases: readonly string[] }>(items: readonly T[]): Promise<[T, Snapshot][]> {
    const lookups = items.map((item) => ({ item, entry: this.entries.get(toKey(item.aliases)) }));
    const loaded = await this.loader.loadByAliases(lookups.flatMap(({ item, entry }) => (entry ? [] : item.aliases)));
    return lookups.map(({ item, entry }) => [
      item,
      entry ? createSnapshot(entry.aliases, [entry.repo], entry.ticket ? [entry.ticket] : []) : loaded,
    ]);
  }

  /** Caches a saved unit of work in the usual case, where every alias leads directly to the one changed repository. */
  set(aliasNames: readonly string[], saved: UnitOfWork): void {
    const [repo, ...others] = saved.repos.values();
    if (!repo || others.length > 0) return;
    const aliases = aliasNames
      .flatMap((alias) => saved.findAlias(alias) ?? [])
      .filter(({ alias, holder }) => holder === repo.id && repo.identity.aliases.includes(alias));
    if (aliases.length < aliasNames.length) return;

    this.entries.set(toKey(aliasNames), {
      aliases: aliases.map((alias) => (saved.aliases.has(alias.alias) ? withNextVersion(alias) : alias)),
      repo: withNextVersion(repo),
      ticket: saved.findTicket(repo.id),
    });
  }

  delete(aliasNames: readonly string[]): void {
    this.entries.delete(toKey(aliasNames));
  }
}

function toKey(aliasNames: readonly string[]): string {
  return aliasNames.join(' ');
}

function withNextVersion<T extends { version: number }>(item: T): T {
  return { ...item, version: item.version + 1 };
}
