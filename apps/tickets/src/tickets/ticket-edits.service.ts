import {
  isSameName,
  ME,
  NOBODY,
  ApiError,
  validationError,
  type PatchedTickets,
  type Ticket,
  type TicketPatch,
  type TicketsPatch,
} from '@crowsnest/contracts';
import { ServiceContext, type Identity } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import { RepoEditor } from '../repos/repo-editor';
import { applyPatch, type CheckedPatch } from './edits';
import type { Cause } from './ticket';
import { TicketsService } from './tickets.service';

const CONCURRENT_EDITS = 16;

@Injectable()
export class TicketEditsService {
  constructor(
    private readonly context: ServiceContext,
    private readonly tickets: TicketsService,
    private readonly editor: RepoEditor,
  ) {}

  async update(
    id: string,
    typed: TicketPatch,
    identity: Identity,
    isExpected: (version: number) => boolean = () => true,
  ): Promise<Ticket> {
    const patch = this.checked(typed, identity);
    const found = await this.tickets.get(id);
    const edited = await this.editor.edit(found.id, (work) => {
      const version = work.ticket?.version ?? 0;
      if (!isExpected(version))
        throw new ApiError('stale-version', `The ticket has changed: its ETag is now "${version}".`);
      const cause: Cause = {
        at: work.now,
        actor: identity.caller?.login ?? null,
        via: 'api',
        traceparent: identity.traceparent,
      };
      applyPatch(work, patch, cause);
    });
    return edited ?? found;
  }

  async updateMany({ ids, ...patch }: TicketsPatch, identity: Identity): Promise<PatchedTickets> {
    this.checked(patch, identity);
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

  private checked(patch: TicketPatch, { caller, users = [] }: Identity): CheckedPatch {
    const { assignee, snoozedUntil } = patch;
    if (snoozedUntil && snoozedUntil <= this.context.now().toISOString()) {
      throw validationError([{ field: 'snoozedUntil', message: 'must be in the future, or null' }]);
    }
    if (!assignee) return patch;
    if (assignee === NOBODY) return { ...patch, assignee: null };
    const user = assignee === ME ? caller : users.find(({ login }) => isSameName(login, assignee));
    if (!user || user.role === 'producer')
      throw validationError([{ field: 'assignee', message: 'is not a member or an admin here' }]);
    return { ...patch, assignee: user.login, assigneeId: user.id };
  }
}
