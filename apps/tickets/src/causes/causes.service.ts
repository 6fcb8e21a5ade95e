import { unknownCauseError, type CauseUpdated } from '@crowsnest/contracts';
import type { KnownCause } from '@crowsnest/entities';
import { groupBy } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { maxBy, sortBy } from 'es-toolkit/array';
import * as z from 'zod';
import { ReposService, type CommandFactory } from '../repos/repos.service';
import { CausesStore } from '../storage/causes.store';

/** Follows the diagnosis service's causes, and links their tickets to them. */
@Injectable()
export class CausesService {
  constructor(
    private readonly store: CausesStore,
    private readonly repos: ReposService,
  ) {}

  async get(id: string): Promise<KnownCause> {
    const cause = z.guid().safeParse(id).success ? await this.store.find(id.toLowerCase()) : undefined;
    if (cause) return cause;
    throw unknownCauseError(await this.store.listOpen());
  }

  async handle(events: readonly CauseUpdated[]): Promise<void> {
    for (const [id, ofCause] of groupBy(events, ({ subject }) => subject)) {
      const { subjectsequence, data } = maxBy(ofCause, (event) => event.subjectsequence);
      const { title, signature, status } = data.cause;
      await this.store.save({ id, sequence: subjectsequence, title, signature, status });

      const commands = new Map<string, CommandFactory>();
      for (const {
        subjectsequence: sequence,
        data: { repos },
      } of sortBy(ofCause, ['subjectsequence'])) {
        for (const { ticketId, failedAt, lastFailedAt } of repos) {
          const link = { causeId: id, signature, sequence, firstFailedAt: failedAt, lastFailedAt };
          commands.set(ticketId, (now) => ({ type: 'recordCause', link, now }));
        }
      }
      await this.repos.executeEach(commands);
    }
  }
}
