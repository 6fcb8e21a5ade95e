import type { EventResult } from '@crowsnest/bus';
import type { Ticket } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { saveCiStates } from './ci.store';

/**
 * Stores whether each ticket's repository is red. It does so for all tickets, so that a repository shows its state
 * as soon as it is put on a radar.
 */
@Injectable()
export class CiService {
  constructor(private readonly database: Database) {}

  async apply(tickets: readonly Ticket[]): Promise<EventResult[]> {
    if (tickets.length === 0) return [];
    const changed = await this.database.asService((sql) => saveCiStates(sql, tickets));
    return tickets.map(({ id }) => (changed.has(id) ? 'applied' : 'duplicate'));
  }
}
