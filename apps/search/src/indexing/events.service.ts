import { getTicketText, type ContentEvent, type DiagnosisUpdated, type TicketEvent } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { hash } from 'node:crypto';
import { Database } from '../database/database';
import { fromContentEvent, fromDiagnosisEvent, fromTicket } from '../domain/to-entries';
import { listSources } from '../storage/sources.store';
import { Indexer } from './indexer';

/** A ticket that keeps failing in the same way is indexed again at most this often. */
const REPEAT_INTERVAL_MS = 5 * 60_000;
const MAX_REMEMBERED_TICKETS = 20_000;
/** Splitting text into words blocks the main thread, so a large batch is taken in steps. */
const EVENTS_PER_STEP = 500;

@Injectable()
export class EventsService {
  /** By ticket, a hash of the text that was indexed last. */
  private readonly indexedTickets = new LRUCache<string, string>({
    max: MAX_REMEMBERED_TICKETS,
    ttl: REPEAT_INTERVAL_MS,
  });

  constructor(
    private readonly database: Database,
    private readonly indexer: Indexer,
  ) {}

  async indexContent(events: readonly ContentEvent[]): Promise<void> {
    for (const batch of chunk(events, EVENTS_PER_STEP)) await this.indexer.index(batch.flatMap(fromContentEvent));
  }

  async indexDiagnoses(events: readonly DiagnosisUpdated[]): Promise<void> {
    for (const batch of chunk(events, EVENTS_PER_STEP)) await this.indexer.index(batch.map(fromDiagnosisEvent));
  }

  /** Returns the number of events that were indexed. */
  async indexTickets(events: readonly TicketEvent[]): Promise<number> {
    // A ticket that fails during a rebuild moves ahead of the snapshot's cursor, so its event must not be skipped.
    const [source] = await this.database.read(listSources);
    const changes = events
      .map(({ type, data: { ticket } }) => ({
        type,
        ticket,
        digest: hash('sha1', `${source?.rebuildId} ${ticket.status} ${getTicketText(ticket)}`),
      }))
      .filter(
        ({ type, ticket, digest }) =>
          type !== 'crowsnest.ticket.failed.v1' || this.indexedTickets.get(ticket.id) !== digest,
      );
    for (const batch of chunk(changes, EVENTS_PER_STEP))
      await this.indexer.index(batch.map(({ ticket }) => fromTicket(ticket)));
    for (const { ticket, digest } of changes) this.indexedTickets.set(ticket.id, digest);
    return changes.length;
  }
}
