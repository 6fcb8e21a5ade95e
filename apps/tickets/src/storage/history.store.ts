import { LIMITS, type HistoryEntry } from '@crowsnest/contracts';
import { buildPut, fromStoredItem, queryPages, type Write } from '@crowsnest/dynamo';
import {
  expiryAfter,
  hasExpired,
  historyPageSchema,
  parseStored,
  TicketEntities,
  ticketKeys,
} from '@crowsnest/entities';
import { chunkByLimits } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';

/** Small enough that reading a few entries never costs much. */
const MAX_PAGE_BYTES = 32_000;
const PAGES_PER_READ = 26;

@Injectable()
export class HistoryStore {
  constructor(private readonly entities: TicketEntities) {}

  /** The writes need no condition, because the ticket's version is checked in the same transaction. */
  append(id: string, entries: readonly HistoryEntry[]): Write[] {
    const serialized = entries.map((entry) => ({ entry, json: JSON.stringify(entry) }));
    return chunkByLimits(serialized, { max: MAX_PAGE_BYTES, sizeOf: ({ json }) => Buffer.byteLength(json) }).map(
      (page) => {
        const item = {
          id,
          first: page[0].entry.version,
          entries: `[${page.map(({ json }) => json).join()}]`,
          expiresAt: expiryAfter((page.at(-1) ?? page[0]).entry.at, LIMITS.historyDays),
        };
        return buildPut(this.entities.historyPage, item);
      },
    );
  }

  /** Returns at least `limit` entries if there are that many, newest first. */
  async listBefore(id: string, beforeVersion: number, limit: number, now: Date): Promise<HistoryEntry[]> {
    const from = ticketKeys.historyPage({ id, first: 0 });
    const to = ticketKeys.historyPage({ id, first: beforeVersion - 1 });
    const query = {
      KeyConditionExpression: 'PK = :partition AND SK BETWEEN :from AND :to',
      ExpressionAttributeValues: { ':partition': from.PK, ':from': from.SK, ':to': to.SK },
      ConsistentRead: true,
      ScanIndexForward: false,
      Limit: Math.min(limit, PAGES_PER_READ),
    };

    const found: HistoryEntry[] = [];
    for await (const { Items = [] } of queryPages(this.entities.log, query)) {
      for (const item of Items) {
        const page = fromStoredItem(this.entities.historyPage, item);
        if (hasExpired(page, now)) return found;
        const entries = parseStored(historyPageSchema, page.entries);
        found.push(...entries.reverse().filter(({ version }) => version < beforeVersion));
        if (found.length >= limit) return found;
      }
    }
    return found;
  }
}
