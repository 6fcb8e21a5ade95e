import {
  hasDiscussion,
  toBatchResult,
  parseEvents,
  type BusRecord,
  type EventResult,
  type BatchResult,
} from '@crowsnest/bus';
import { contentEventSchema, TOPICS, type ContentEvent } from '@crowsnest/contracts';
import { groupBy } from '@crowsnest/utils';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import pMap from 'p-map';
import type { Casework } from '../repos/casework';
import { RepoEditor } from '../repos/repo-editor';
import { applyPatch } from '../tickets/edits';
import { refreshTicket } from '../tickets/ticket';
import { redRunsOf } from '../workflows/recent-runs';

const CONCURRENT_TICKETS = 16;

/** Learns where each ticket's discussion is, and answers what people ask of the ticket by editing it. */
@Controller()
export class DiscussionsConsumer {
  constructor(private readonly editor: RepoEditor) {}

  @EventPattern(TOPICS.contentEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    // Few of content's events are about a discussion, and parsing the rest would slow every write there.
    const { events, rejections } = parseEvents(
      records.filter((record) => hasDiscussion(record) !== false),
      contentEventSchema,
    );
    const outcomes = new Map<ContentEvent, EventResult>();
    const hearAll = async ([id, ofTicket]: [string | undefined, ContentEvent[]]): Promise<void> => {
      for (const event of ofTicket)
        if (id) await this.editor.edit(id, (work) => void outcomes.set(event, hear(work, event)));
    };
    await pMap(
      groupBy(events, ({ data }) => data.discussion?.ticketId),
      hearAll,
      { concurrency: CONCURRENT_TICKETS },
    );
    return toBatchResult([...outcomes.values()], rejections);
  }
}

function hear(work: Casework, { subjectsequence: number, time, data }: ContentEvent): EventResult {
  const { actor, repository, thread, discussion, traceparent } = data;
  const wasLinked = Boolean(work.ticket?.discussion);
  if (repository && thread) work.link({ repo: repository.fullName, number: thread.number });
  if (!discussion?.request || !work.ticket) return wasLinked ? 'duplicate' : 'applied';
  if (number <= (work.repo.answered ?? 0)) return 'duplicate';

  // A request may have waited, and must not resolve what has failed since it was made.
  const cause = { at: time < work.now ? time : work.now, actor, via: 'discussion', traceparent };
  const { status, assignee } = discussion.request;
  const isOvertaken = status === 'done' && hasFailedSince(work, cause.at);
  if (!work.ticket.mergedInto) applyPatch(work, { assignee, status: isOvertaken ? undefined : status }, cause);
  // Even if nothing has changed, since the issue waits to be told how the ticket stands.
  work.changeRepo({ answered: number });
  work.record(refreshTicket(work.ticket, cause, { type: 'updated', answers: number }));
  return 'applied';
}

function hasFailedSince({ repo, ticket }: Casework, instant: string): boolean {
  return (
    repo.workflows.some(({ heardAt, runs }) => heardAt > instant && redRunsOf(runs).some(({ at }) => at > instant)) ||
    (ticket?.redWorkflows ?? []).some(({ isSilent, redSince }) => isSilent && redSince > instant)
  );
}
