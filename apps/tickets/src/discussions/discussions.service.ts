import type { EventResult } from '@crowsnest/bus';
import type { ContentEvent } from '@crowsnest/contracts';
import { groupBy } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import type { SyncDiscussion } from '../domain/ticket/commands';
import { ReposService } from '../repos/repos.service';

const CONCURRENT_TICKETS = 16;

/** Links each ticket to its discussion, and applies what people ask of the ticket by editing that issue. */
@Injectable()
export class DiscussionsService {
  constructor(private readonly repos: ReposService) {}

  async handle(events: readonly ContentEvent[]): Promise<EventResult[]> {
    const results: EventResult[] = [];
    const handleInOrder = async ([id, ticketEvents]: [string | undefined, ContentEvent[]]): Promise<void> => {
      if (!id) return;
      for (const event of ticketEvents) {
        const decision = await this.repos.execute(id, (now) => toCommand(event, now));
        if (decision) results.push(decision.events.length > 0 ? 'applied' : 'duplicate');
      }
    };
    const byTicket = groupBy(events, ({ data }) => data.discussion?.ticketId);
    await pMap(byTicket, handleInOrder, { concurrency: CONCURRENT_TICKETS });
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
