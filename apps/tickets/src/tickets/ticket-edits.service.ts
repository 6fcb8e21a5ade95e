import {
  ApiError,
  isSameName,
  ME,
  NOBODY,
  TICKET_STATUSES,
  validationError,
  type PatchedTickets,
  type Ticket,
  type TicketPatch,
  type TicketsPatch,
} from '@crowsnest/contracts';
import { Clock, type Identity } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import type { TicketEdit } from '../domain/ticket/commands';
import { ReposService } from '../repos/repos.service';
import { TicketsStore } from '../storage/tickets.store';
import { TicketsService } from './tickets.service';

const CONCURRENT_EDITS = 16;
const TICKETS_PER_READ = 500;

@Injectable()
export class TicketEditsService {
  constructor(
    private readonly clock: Clock,
    private readonly tickets: TicketsService,
    private readonly store: TicketsStore,
    private readonly repos: ReposService,
  ) {}

  async update(
    id: string,
    patch: TicketPatch,
    identity: Identity,
    expectedVersions?: readonly number[],
  ): Promise<Ticket> {
    const edit = this.validate(patch, identity);
    const ticket = await this.tickets.get(id);
    const decision = await this.repos.execute(ticket.id, (now) => ({
      type: 'editTicket',
      edit,
      expectedVersions,
      cause: { at: now, actor: identity.caller?.login ?? null, via: 'api', traceparent: identity.traceparent },
    }));
    return decision?.state.ticket ?? ticket;
  }

  /** An invalid patch fails the whole request. A ticket that cannot be changed is listed in `refused`. */
  async updateMany({ ids, ...patch }: TicketsPatch, identity: Identity): Promise<PatchedTickets> {
    this.validate(patch, identity);
    const updateOne = (id: string): Promise<Ticket | PatchedTickets['refused'][number]> =>
      this.update(id, patch, identity).catch((error: unknown) => {
        if (error instanceof ApiError) return { id, code: error.code, reason: error.message };
        throw error;
      });
    const results = await pMap(new Set(ids), updateOne, { concurrency: CONCURRENT_EDITS });
    return {
      items: results.filter((result) => 'repo' in result),
      refused: results.filter((result) => 'code' in result),
    };
  }

  async unassignUsers(logins: ReadonlySet<string>): Promise<void> {
    if (logins.size === 0) return;
    for await (const { id, assignee } of this.store.scanByLatestFailure(TICKET_STATUSES, TICKETS_PER_READ)) {
      if (assignee && logins.has(assignee)) {
        await this.repos.execute(id, (now) => ({ type: 'unassignUsers', logins, now }));
      }
    }
  }

  /** Checks the snooze time, and resolves the assignee to a user. */
  private validate(patch: TicketPatch, { caller, users = [] }: Identity): TicketEdit {
    const { assignee, snoozedUntil } = patch;
    if (snoozedUntil && snoozedUntil <= this.clock.now().toISOString()) {
      throw validationError([{ field: 'snoozedUntil', message: 'must be in the future, or null' }]);
    }
    if (!assignee) return patch;
    if (assignee === NOBODY) return { ...patch, assignee: null };
    const user = assignee === ME ? caller : users.find(({ login }) => isSameName(login, assignee));
    if (!user || user.role === 'producer') {
      throw validationError([{ field: 'assignee', message: 'is not a member or an admin here' }]);
    }
    return { ...patch, assignee: user.login, assigneeId: user.id };
  }
}
