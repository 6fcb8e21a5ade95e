import { numberedEvent, type TicketEvent } from '@crowsnest/contracts';
import { Outbox, type OutboxChange, type Write } from '@crowsnest/dynamo';
import { groupBy } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { EpisodesStore } from '../history/episodes.store';
import { HistoryStore } from '../history/history.store';
import { RunPagesStore } from '../runs/run-pages.store';
import { RedListStore } from '../stats/red-list.store';
import { TalliesStore } from '../stats/tallies.store';
import type { TicketChange } from '../tickets/ticket';
import { TicketsStore } from '../tickets/tickets.store';
import { TimersStore } from '../timers/timers.store';
import type { Draft } from './draft';
import { ReposStore } from './repos.store';

/** The one way to change repositories and tickets, so that no change lacks its history, its figures or its announcement. */
@Injectable()
export class DraftWriter {
  constructor(
    private readonly repos: ReposStore,
    private readonly runPages: RunPagesStore,
    private readonly tickets: TicketsStore,
    private readonly history: HistoryStore,
    private readonly episodes: EpisodesStore,
    private readonly redList: RedListStore,
    private readonly tallies: TalliesStore,
    private readonly timers: TimersStore,
    private readonly outbox: Outbox,
  ) {}

  prepare(draft: Draft): OutboxChange {
    const changed = groupBy(draft.ticketChanges, ({ ticket }) => ticket.id);
    const writes = [
      ...[...draft.aliases.values()].map((alias) => this.repos.putAlias(alias)),
      ...[...draft.repos.values()].map((repo) => this.repos.put(repo)),
      ...draft.runPages.map((page) => this.runPages.put(page)),
      ...draft.tallyPages.map(({ id, tallies }) => this.tallies.putPage(id, draft.repo(id).version + 1, tallies)),
      ...draft.timers.map((timer) => this.timers.put(timer)),
      ...[...draft.linkedTickets.values()]
        .filter(({ id }) => !changed.has(id))
        .map((ticket) => this.tickets.put(ticket, ticket.version)),
      ...[...changed.values()].flatMap((changes) => this.writesOf(changes)),
    ];
    return this.outbox.prepare(
      writes,
      draft.ticketChanges.map(announcement),
      draft.journalEntry && JSON.stringify(draft.journalEntry),
    );
  }

  /** Returns the changes that went through. */
  commitEach(changes: readonly OutboxChange[]): Promise<Set<OutboxChange>> {
    return this.outbox.commitEach(changes, (notes) => this.tallies.putJournal(notes));
  }

  private writesOf(changes: readonly [TicketChange, ...TicketChange[]]): Write[] {
    const [{ before }] = changes;
    const { ticket } = changes.at(-1) ?? changes[0];
    // The latest episode is in the ticket.
    const displaced = changes.flatMap((change) => {
      const last = change.before?.episode;
      return last && last.number !== change.ticket.episode?.number ? last : [];
    });
    return [
      this.tickets.put(ticket, before?.version ?? 0),
      ...this.history.append(
        ticket.id,
        changes.map(({ entry }) => entry).filter(({ type }) => type !== 'updated'),
      ),
      ...displaced.map((episode) => this.episodes.put(ticket.id, episode, ticket.updatedAt)),
      ...this.redList.update(before, ticket),
    ];
  }
}

function announcement({ ticket, entry }: TicketChange): TicketEvent {
  return numberedEvent('tickets', entry.version, {
    type: `crowsnest.ticket.${entry.type}.v1`,
    time: entry.at,
    subject: ticket.id,
    data: { ticket, change: entry },
  });
}
