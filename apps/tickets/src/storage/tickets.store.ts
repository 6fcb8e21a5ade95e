import { DEFAULT_PRIORITY, getPriority, MEGABYTE, type Ticket } from '@crowsnest/contracts';
import { buildPut, getItems, mergeSorted, type Write } from '@crowsnest/dynamo';
import {
  listShardKeys,
  parseStored,
  ticketDetailsSchema,
  TicketEntities,
  ticketKeys,
  type ListState,
  type TicketDetails,
} from '@crowsnest/entities';
import { inBatches } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import type { FormattedItem } from 'dynamodb-toolbox/entity';
import { LRUCache } from 'lru-cache';
import { getListState } from '../domain/lists/facets';
import type { Listed } from '../domain/lists/sorts';
import { getShards, scanDescending } from './list-index';

type TicketItem = FormattedItem<TicketEntities['ticket']>;

const MAX_CACHED_DETAILS_LENGTH = MEGABYTE / 2;

@Injectable()
export class TicketsStore {
  /** The first pages of the main list are asked for again and again. */
  private readonly listed = new LRUCache<string, { ticket: Ticket; details: string }>({
    maxSize: MAX_CACHED_DETAILS_LENGTH,
    sizeCalculation: ({ details }) => details.length,
  });

  constructor(private readonly entities: TicketEntities) {}

  async getMany(ids: readonly string[]): Promise<Ticket[]> {
    const keys = ids.map((id) => ({ id }));
    return (await getItems(this.entities.ticket, keys)).map(fromItem);
  }

  /** Yields tickets by latest failure, newest first, reading about `expected` of them at a time. */
  async *scanByLatestFailure(states: readonly ListState[], expected: number, before?: string): AsyncGenerator<Ticket> {
    const pages = getShards(states, expected).map(({ shard, limit }) => this.scanShard(shard, limit, before));
    for await (const item of mergeSorted(pages, ({ listOrder }) => listOrder, true)) yield this.fromListedItem(item);
  }

  /** Yields the tickets whose ids end these sort keys, in the same order, reading `batchSize` of them at a time. */
  async *loadListed(keys: AsyncIterable<string>, batchSize: number): AsyncGenerator<Listed, void> {
    const getId = (key: string): string => key.slice(key.lastIndexOf('#') + 1);
    for await (const batch of inBatches(keys, batchSize)) {
      const byId = new Map((await this.getMany(batch.map(getId))).map((ticket) => [ticket.id, ticket]));
      for (const key of batch) {
        const ticket = byId.get(getId(key));
        if (ticket) yield { key, ticket };
      }
    }
  }

  /** Yields the tickets that format 1 left. It reads the index, because a service's role need not allow a scan. */
  async *scanUnindexed(): AsyncGenerator<Ticket[]> {
    for (const shard of [...listShardKeys('open', 8), ...listShardKeys('done', 2)]) {
      for await (const items of this.scanShard(shard, 500))
        yield items.filter(({ priority }) => priority === undefined).map(fromItem);
    }
  }

  /** The write succeeds only if the ticket is still as format 1 left it. */
  putIfUnindexed(ticket: Ticket): Write {
    const write = this.put(ticket, ticket.version);
    if (write.Put) write.Put.ConditionExpression += ' AND attribute_not_exists(priority)';
    return write;
  }

  put(ticket: Ticket, expectedVersion: number): Write {
    const {
      failedJobs,
      team,
      assignee,
      snoozedUntil,
      episode,
      redWorkflows,
      redWorkflowCount,
      redSince,
      passingSince,
      discussion,
      repoUrl,
      failureId = null,
      diagnosis = null,
      diagnosisNote = null,
      signatures = [],
    } = ticket;
    const details: TicketDetails = {
      failedJobs,
      team,
      assignee,
      snoozedUntil,
      episode,
      redWorkflows,
      redWorkflowCount,
      redSince,
      passingSince,
      discussion,
      repoUrl,
      failureId,
      diagnosis,
      diagnosisNote,
      signatures,
    };
    const item: TicketItem = {
      listShard: ticketKeys.listShard(ticket.id, getListState(ticket)),
      listOrder: ticketKeys.listOrder(ticket),
      details: JSON.stringify(details),
      id: ticket.id,
      status: ticket.status,
      title: ticket.title,
      createdAt: ticket.createdAt,
      updatedAt: ticket.updatedAt,
      lastSeenAt: ticket.lastSeenAt,
      occurrenceCount: ticket.occurrenceCount,
      source: ticket.source,
      repo: ticket.repo,
      lastStatus: ticket.lastStatus,
      fingerprint: ticket.fingerprint,
      version: ticket.version,
      priority: getPriority(ticket),
      description: ticket.description ?? undefined,
      workflowName: ticket.workflowName ?? undefined,
      runId: ticket.runId ?? undefined,
      runUrl: ticket.runUrl ?? undefined,
      message: ticket.message ?? undefined,
      mergedInto: ticket.mergedInto ?? undefined,
    };
    return buildPut(this.entities.ticket, item, expectedVersion);
  }

  private fromListedItem(item: TicketItem): Ticket {
    const cached = this.listed.get(item.id);
    // Linking a discussion changes the details, but not the version.
    if (cached?.ticket.version === item.version && cached.details === item.details) return cached.ticket;
    const ticket = fromItem(item);
    this.listed.set(item.id, { ticket, details: item.details });
    return ticket;
  }

  private scanShard(shard: string, limit: number, before?: string): AsyncGenerator<TicketItem[]> {
    const index = {
      table: this.entities.todos,
      name: 'status-lastSeenAt',
      partitionKey: 'listShard',
      sortKey: 'listOrder',
    };
    // `Ticket` is a plain entity (see `HOT_PATH_ENTITIES`), and `fromItem` copies the attributes that it needs.
    return scanDescending<TicketItem>(index, shard, limit, before);
  }
}

function fromItem(item: TicketItem): Ticket {
  const fields: Omit<Ticket, keyof TicketDetails> = {
    id: item.id,
    status: item.status,
    title: item.title,
    description: item.description ?? null,
    createdAt: item.createdAt,
    updatedAt: item.updatedAt,
    lastSeenAt: item.lastSeenAt,
    occurrenceCount: item.occurrenceCount,
    source: item.source,
    repo: item.repo,
    workflowName: item.workflowName ?? null,
    runId: item.runId ?? null,
    runUrl: item.runUrl ?? null,
    lastStatus: item.lastStatus,
    message: item.message ?? null,
    fingerprint: item.fingerprint,
    mergedInto: item.mergedInto ?? null,
    version: item.version,
    priority: item.priority ?? DEFAULT_PRIORITY,
  };
  return Object.assign(fields, parseStored(ticketDetailsSchema, item.details));
}
