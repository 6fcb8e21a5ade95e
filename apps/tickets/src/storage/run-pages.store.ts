import { buildPut, type Write } from '@crowsnest/dynamo';
import { hasExpired, TicketEntities, ticketKeys } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { QueryCommand } from 'dynamodb-toolbox/table/actions/query';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { splitDedupKeys } from '../domain/deduplication/dedup-keys';
import type { PageRange, RunPage, SealedKeys } from '../domain/deduplication/seen-runs';

interface PagesRead {
  readonly pages: number;
  readonly keys: Set<string>;
}

const MAX_CACHED_KEYS = 1_000_000;
/** Reading the pages again now and then drops the keys that have expired. */
const CACHE_LIFE_MS = 60 * 60_000;
const CONCURRENT_READS = 16;

@Injectable()
export class RunPagesStore {
  /** Pages never change, so a cached entry can only be incomplete. The repository's state shows when it is. */
  private readonly cache = new LRUCache<string, PagesRead>({
    maxSize: MAX_CACHED_KEYS,
    // Capped, so that even the busiest repository stays cached.
    sizeCalculation: ({ keys }) => Math.min(keys.size + 1, MAX_CACHED_KEYS / 2),
    ttl: CACHE_LIFE_MS,
    noUpdateTTL: true,
  });

  constructor(private readonly entities: TicketEntities) {}

  async read(ranges: Iterable<PageRange>, now: Date): Promise<SealedKeys> {
    const pageCounts = new Map<string, number>();
    for (const { id, pages } of ranges) pageCounts.set(id, Math.max(pages, pageCounts.get(id) ?? 0));
    const read = await pMap(pageCounts, async ([id, pages]) => [id, await this.readKeys({ id, pages }, now)] as const, {
      concurrency: CONCURRENT_READS,
    });
    return new Map(read);
  }

  put({ id, page, keys, keepUntil }: RunPage): Write {
    return buildPut(this.entities.runPage, { id, page, marks: keys, expiresAt: Math.ceil(keepUntil / 1000) });
  }

  private async readKeys({ id, pages }: PageRange, now: Date): Promise<Set<string>> {
    const { pages: pagesRead, keys } = this.cache.get(id) ?? { pages: 0, keys: new Set<string>() };
    if (pagesRead >= pages) return keys;

    const [from, to] = [ticketKeys.runPage({ id, page: pagesRead + 1 }), ticketKeys.runPage({ id, page: pages })];
    const command = this.entities.log
      .build(QueryCommand)
      .entities(this.entities.runPage)
      .query({ partition: from.PK, range: { between: [from.SK, to.SK] } })
      .options({ consistent: true });
    for await (const { Items = [] } of command.paginate()) {
      const livePages = Items.filter((page) => !hasExpired(page, now));
      for (const key of livePages.flatMap(({ marks }) => splitDedupKeys(marks))) keys.add(key);
    }
    this.cache.set(id, { pages, keys });
    return keys;
  }
}
