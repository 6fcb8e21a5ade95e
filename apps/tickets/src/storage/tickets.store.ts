import type { Ticket, TicketStatus } from '@crowsnest/contracts';
import { buildPut, getItems, mergeSorted, queryPages, type Write } from '@crowsnest/dynamo';
import { parseStored, ticketDetailsSchema, TicketEntities, ticketKeys, type TicketDetails } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import type { FormattedItem } from 'dynamodb-toolbox/entity';

type TicketItem = FormattedItem<TicketEntities['ticket']>;

/** Shards are uneven, and reading a little more from each at first is cheaper than asking again. */
const SHARD_OVERFETCH = 1.4;

@Injectable()
export class TicketsStore {
  constructor(private readonly entities: TicketEntities) {}

  async getMany(ids: readonly string[]): Promise<Ticket[]> {
    const keys = ids.map((id) => ({ id }));
    return (await getItems(this.entities.ticket, keys)).map(fromItem);
  }

  /** Yields tickets by latest failure, newest first, reading about `expected` of them at a time. */
  async *scanByLatestFailure(
    statuses: readonly TicketStatus[],
    expected: number,
    before?: string,
  ): AsyncGenerator<Ticket> {
    const pages = statuses.map(ticketKeys.listShards).flatMap((shards) => {
      const limit = Math.ceil((SHARD_OVERFETCH * expected) / shards.length);
      return shards.map((shard) => this.scanShard(shard, limit, before));
    });
    for await (const item of mergeSorted(pages, ({ listOrder }) => listOrder, true)) yield fromItem(item);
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
    };
    const item: TicketItem = {
      listShard: ticketKeys.listShard(ticket),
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
      description: ticket.description ?? undefined,
      workflowName: ticket.workflowName ?? undefined,
      runId: ticket.runId ?? undefined,
      runUrl: ticket.runUrl ?? undefined,
      message: ticket.message ?? undefined,
      mergedInto: ticket.mergedInto ?? undefined,
    };
    return buildPut(this.entities.ticket, item, expectedVersion);
  }

  private async *scanShard(partition: string, limit: number, before?: string): AsyncGenerator<TicketItem[]> {
    const query = {
      IndexName: 'status-lastSeenAt',
      KeyConditionExpression: `listShard = :shard${before ? ' AND listOrder < :before' : ''}`,
      ExpressionAttributeValues: { ':shard': partition, ':before': before || undefined },
      ScanIndexForward: false,
      Limit: limit,
    };
    // `Ticket` is a plain entity (see `HOT_PATH_ENTITIES`), and `fromItem` copies the attributes that it needs.
    for await (const { Items = [] } of queryPages(this.entities.todos, query)) yield Items as TicketItem[];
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
  };
  return Object.assign(fields, parseStored(ticketDetailsSchema, item.details));
}
