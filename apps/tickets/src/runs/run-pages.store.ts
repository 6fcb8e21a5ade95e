import { buildPut, type Write } from '@crowsnest/dynamo';
import { hasExpired, TicketEntities, ticketKeys } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { QueryCommand } from 'dynamodb-toolbox/table/actions/query';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { splitMarks } from './run-marks';
import type { PageRange, RunPage, SealedMarks } from './run-memory';

interface PagesRead {
  readonly pages: number;
  readonly marks: Set<string>;
}

const MAX_CACHED_MARKS = 1_000_000;
/** Starting afresh now and then lets expired marks go. */
const CACHE_LIFE_MS = 60 * 60_000;
const CONCURRENT_READS = 16;

@Injectable()
export class RunPagesStore {
  /** Pages never change, so what is cached can only be incomplete, and the repository's state says when it is. */
  private readonly cache = new LRUCache<string, PagesRead>({
    maxSize: MAX_CACHED_MARKS,
    // Capped, so that even the busiest repository stays cached.
    sizeCalculation: ({ marks }) => Math.min(marks.size + 1, MAX_CACHED_MARKS / 2),
    ttl: CACHE_LIFE_MS,
    noUpdateTTL: true,
  });

  constructor(private readonly entities: TicketEntities) {}

  async read(ranges: Iterable<PageRange>, now: Date): Promise<SealedMarks> {
    const furthest = new Map<string, number>();
    for (const { id, pages } of ranges) furthest.set(id, Math.max(pages, furthest.get(id) ?? 0));
    const read = await pMap(furthest, async ([id, pages]) => [id, await this.marksIn({ id, pages }, now)] as const, {
      concurrency: CONCURRENT_READS,
    });
    return new Map(read);
  }

  put({ keepUntil, ...page }: RunPage): Write {
    return buildPut(this.entities.runPage, { ...page, expiresAt: Math.ceil(keepUntil / 1000) });
  }

  private async marksIn({ id, pages }: PageRange, now: Date): Promise<Set<string>> {
    const { pages: pagesRead, marks } = this.cache.get(id) ?? { pages: 0, marks: new Set<string>() };
    if (pagesRead >= pages) return marks;

    const [from, to] = [ticketKeys.runPage({ id, page: pagesRead + 1 }), ticketKeys.runPage({ id, page: pages })];
    const command = this.entities.log
      .build(QueryCommand)
      .entities(this.entities.runPage)
      .query({ partition: from.PK, range: { between: [from.SK, to.SK] } })
      .options({ consistent: true });
    for await (const { Items = [] } of command.paginate()) {
      for (const page of Items) if (!hasExpired(page, now)) for (const mark of splitMarks(page.marks)) marks.add(mark);
    }
    this.cache.set(id, { pages, marks });
    return marks;
  }
}
