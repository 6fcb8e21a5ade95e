import {
  ApiError,
  canEditTicket,
  getCauseIds,
  getEditableTeams,
  isExplainedByCauses,
  isRed,
  LIMITS,
  NOBODY,
  validationError,
  type CauseTicketsPatch,
  type PatchedCauseTickets,
  type PatchedTickets,
  type Ticket,
  type TicketPatch,
  type TicketsPatch,
} from '@crowsnest/contracts';
import type { KnownCause } from '@crowsnest/entities';
import { Clock, findAssignee, type Identity } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { partition } from 'es-toolkit/array';
import pMap from 'p-map';
import { CausesService } from '../causes/causes.service';
import { toListName } from '../domain/lists/facets';
import { matchTickets } from '../domain/lists/filters';
import type { TicketEdit } from '../domain/ticket/commands';
import { TicketFinder } from '../lists/ticket-finder';
import { ReposService } from '../repos/repos.service';
import { TicketsService } from './tickets.service';

const CONCURRENT_EDITS = 16;

@Injectable()
export class TicketEditsService {
  constructor(
    private readonly clock: Clock,
    private readonly tickets: TicketsService,
    private readonly finder: TicketFinder,
    private readonly causes: CausesService,
    private readonly repos: ReposService,
  ) {}

  async update(
    id: string,
    patch: TicketPatch,
    identity: Identity,
    expectedVersions?: readonly number[],
  ): Promise<Ticket> {
    const edit = await this.toEdit(patch, identity);
    return this.apply(await this.tickets.get(id), edit, identity, expectedVersions);
  }

  /** An invalid patch fails the whole request. A ticket that cannot be changed is listed in `refused`. */
  async updateMany({ ids, ...patch }: TicketsPatch, identity: Identity): Promise<PatchedTickets> {
    const edit = await this.toEdit(patch, identity);
    const updateOne = async (id: string): Promise<Ticket | PatchedTickets['refused'][number]> => {
      try {
        return await this.apply(await this.tickets.get(id), edit, identity);
      } catch (error) {
        if (error instanceof ApiError) return { id, code: error.code, reason: error.message };
        throw error;
      }
    };
    const results = await pMap(new Set(ids), updateOne, { concurrency: CONCURRENT_EDITS });
    return {
      items: results.filter((result) => 'repo' in result),
      refused: results.filter((result) => 'code' in result),
    };
  }

  /**
   * A ticket that is also red for another reason is left alone, so that a failure of its own is not silenced. So is one
   * that only its team may change.
   */
  async updateInCause(causeId: string, patch: CauseTicketsPatch, identity: Identity): Promise<PatchedCauseTickets> {
    const { id } = await this.causes.get(causeId);
    const edit = await this.toEdit(patch, identity);
    const filters = { cause: id, status: 'open' } as const;
    const listed = await this.finder.readAll(filters, toListName('cause', id));
    const [skipped, chosen] = partition(
      listed.filter(matchTickets(filters, this.clock.now().toISOString())),
      (ticket) =>
        !canEditTicket(getEditableTeams(identity.caller), ticket.team) ||
        (isRed(ticket) && !(isExplainedByCauses(ticket) && getCauseIds(ticket).length === 1)),
    );
    const updated = await pMap(chosen, (ticket) => this.apply(ticket, edit, identity), {
      concurrency: CONCURRENT_EDITS,
    });
    return {
      changedCount: updated.filter(({ version }, index) => version !== chosen[index]?.version).length,
      skippedCount: skipped.length,
      skipped: skipped.slice(0, LIMITS.pageItems).map((ticket) => ({ id: ticket.id, repo: ticket.repo })),
    };
  }

  async unassignUsers(logins: ReadonlySet<string>): Promise<void> {
    for (const login of logins) {
      for (const { id } of await this.finder.readAll({}, toListName('assignee', login))) {
        await this.repos.execute(id, (now) => ({ type: 'unassignUsers', logins, now }));
      }
    }
  }

  private async apply(
    ticket: Ticket,
    edit: TicketEdit,
    { caller, traceparent }: Identity,
    expectedVersions?: readonly number[],
  ): Promise<Ticket> {
    const decision = await this.repos.execute(ticket.id, (now) => ({
      type: 'editTicket',
      edit,
      expectedVersions,
      editableTeams: getEditableTeams(caller),
      cause: { at: now, actor: caller?.login ?? null, via: 'api', traceparent },
    }));
    return decision?.state.ticket ?? ticket;
  }

  /** Checks the snooze time, and looks up the assignee and the cause. */
  private async toEdit({ causeId, ...patch }: TicketPatch, identity: Identity): Promise<TicketEdit> {
    const { assignee, snoozedUntil } = patch;
    if (snoozedUntil && snoozedUntil <= this.clock.now().toISOString()) {
      throw validationError([{ field: 'snoozedUntil', message: 'must be in the future, or null' }]);
    }
    const user = assignee ? findAssignee(assignee, identity) : undefined;
    const moveTo = causeId === undefined ? undefined : await this.getTargetCause(causeId);
    return { ...patch, moveTo, ...(assignee && { assignee: user?.login ?? null, assigneeId: user?.id }) };
  }

  /** Returns null if the ticket is to be taken out of its cause. */
  private async getTargetCause(id: string | null): Promise<KnownCause | null> {
    if (!id || id === NOBODY) return null;
    const cause = await this.causes.get(id);
    if (cause.status === 'done')
      throw new ApiError('cause-closed', 'The cause is over, so no ticket can be put in it.');
    return cause;
  }
}
