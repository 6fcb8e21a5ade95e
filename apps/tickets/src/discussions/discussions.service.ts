import type { EventResult } from '@crowsnest/bus';
import type { ContentEvent } from '@crowsnest/contracts';
import { groupBy } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import type { SyncDiscussion } from '../domain/ticket/commands';
import { ReposService, type CommandFactory } from '../repos/repos.service';

/** Links each ticket to its discussion, and applies what people ask of the ticket by editing that issue. */
@Injectable()
export class DiscussionsService {
  constructor(private readonly repos: ReposService) {}

  async handle(events: readonly ContentEvent[]): Promise<EventResult[]> {
    const results: EventResult[] = [];
    const byTicket = [...groupBy(events, ({ data }) => data.discussion?.ticketId)];
    // Each round takes every ticket's next event.
    for (let round = 0, waiting = byTicket; waiting.length > 0; round++) {
      const commands = new Map<string, CommandFactory>();
      for (const [id, ticketEvents] of waiting) {
        const event = ticketEvents[round];
        if (id && event) commands.set(id, (now) => toCommand(event, now));
      }
      for (const decision of await this.repos.executeEach(commands))
        results.push(decision.events.length > 0 ? 'applied' : 'duplicate');
      waiting = waiting.filter(([, ticketEvents]) => ticketEvents.length > round + 1);
    }
    return results;
  }
}

function toCommand({ subjectsequence, time, data }: ContentEvent, now: string): SyncDiscussion {
  const { actor, repository, thread, discussion, traceparent } = data;
  return {
    type: 'syncDiscussion',
    discussion: repository && thread ? { repo: repository.fullName, number: thread.number } : undefined,
    request: discussion?.request && { ...discussion.request, sequence: subjectsequence },
    cause: { at: time < now ? time : now, actor, via: 'discussion', traceparent },
  };
}
