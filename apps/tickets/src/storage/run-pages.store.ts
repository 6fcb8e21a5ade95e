import { buildPut, confirmAbsent, Dynamo, type Write } from '@crowsnest/dynamo';
import { hasExpired, TicketEntities, ticketKeys } from '@crowsnest/entities';
import { HOUR_MS, retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { QueryCommand } from 'dynamodb-toolbox/table/actions/query';
import { range } from 'es-toolkit/math';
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
const CACHE_TTL_MS = HOUR_MS;
const CONCURRENT_READS = 16;

@Injectable()
export class RunPagesStore {
  /** Pages never change, so a cached entry can only be incomplete. The repository's state shows when it is. */
  private readonly cache = new LRUCache<string, PagesRead>({
    maxSize: MAX_CACHED_KEYS,
    // Capped, so that even the busiest repository stays cached.
    sizeCalculation: ({ keys }) => Math.min(keys.size + 1, MAX_CACHED_KEYS / 2),
    ttl: CACHE_TTL_MS,
    noUpdateTTL: true,
  });

  constructor(
    private readonly dynamo: Dynamo,
    private readonly entities: TicketEntities,
  ) {}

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

    await retryOnConflict(async () => {
      const found = await this.addKeys(keys, { id, pages }, pagesRead + 1, now);
      // Pages expire oldest first. So unless the newest missing one is only late, all the missing ones have expired.
      const missing = range(pagesRead + 1, pages + 1).findLast((page) => !found.has(page));
      const isWhole =
        !missing || (await confirmAbsent(this.dynamo, this.entities.log, [ticketKeys.runPage({ id, page: missing })]));
      return isWhole ? undefined : VERSION_CONFLICT;
    });
    this.cache.set(id, { pages, keys });
    return keys;
  }

  /** Returns the numbers of the pages that exist. */
  private async addKeys(
    keys: Set<string>,
    { id, pages }: PageRange,
    firstPage: number,
    now: Date,
  ): Promise<Set<number>> {
    const from = ticketKeys.runPage({ id, page: firstPage });
    const to = ticketKeys.runPage({ id, page: pages });
    const command = this.entities.log
      .build(QueryCommand)
      .entities(this.entities.runPage)
      .query({ partition: from.PK, range: { between: [from.SK, to.SK] } })
      .options({ consistent: true });
    const found = new Set<number>();
    for await (const { Items = [] } of command.paginate()) {
      for (const { page } of Items) found.add(page);
      const livePages = Items.filter((page) => !hasExpired(page, now));
      for (const key of livePages.flatMap(({ marks }) => splitDedupKeys(marks))) keys.add(key);
    }
    return found;
  }
}
