import { numberedEvent, type Ticket, type TicketEvent } from '@crowsnest/contracts';
import { Outbox, type OutboxChange, type Write } from '@crowsnest/dynamo';
import { Injectable } from '@nestjs/common';
import type { UnitOfWork } from '../domain/repo/unit-of-work';
import type { TicketChange } from '../domain/ticket/ticket-changes';
import { EpisodesStore } from './episodes.store';
import { HistoryStore } from './history.store';
import { RedTicketsStore } from './red-tickets.store';
import { ReposStore } from './repos.store';
import { RunPagesStore } from './run-pages.store';
import { TalliesStore } from './tallies.store';
import { TicketsStore } from './tickets.store';
import { TimersStore } from './timers.store';

/** Saves a unit of work in one transaction, so that no change is stored without its history, statistics and events. */
@Injectable()
export class UnitOfWorkWriter {
  constructor(
    private readonly repos: ReposStore,
    private readonly runPages: RunPagesStore,
    private readonly tickets: TicketsStore,
    private readonly history: HistoryStore,
    private readonly episodes: EpisodesStore,
    private readonly redTickets: RedTicketsStore,
    private readonly tallies: TalliesStore,
    private readonly timers: TimersStore,
    private readonly outbox: Outbox,
  ) {}

  prepare(unit: UnitOfWork): OutboxChange {
    const writes = [
      ...[...unit.aliases.values()].map((alias) => this.repos.putAlias(alias)),
      ...[...unit.repos.values()].map((repo) => this.repos.put(repo)),
      ...unit.runPages.map((page) => this.runPages.put(page)),
      ...unit.tallyPages.map(({ id, tallies }) => this.tallies.putPage(id, unit.getRepo(id).version + 1, tallies)),
      ...(unit.teamHandover ? [this.tallies.putJournalEntries([unit.teamHandover])] : []),
      ...unit.timers.map((timer) => this.timers.put(timer)),
      ...[...unit.tickets.values()].flatMap((ticket) => this.writeTicket(ticket, unit.ticketChanges)),
    ];
    const journalNote = unit.journalEntry && JSON.stringify(unit.journalEntry);
    return this.outbox.prepare(writes, unit.ticketChanges.map(toTicketEvent), journalNote);
  }

  /** Returns the changes that were committed. The others met a version conflict. */
  commitEach(changes: readonly OutboxChange[]): Promise<Set<OutboxChange>> {
    return this.outbox.commitEach(changes, (entries) => this.tallies.putJournal(entries));
  }

  private writeTicket(ticket: Ticket, allChanges: readonly TicketChange[]): Write[] {
    const changes = allChanges.filter((change) => change.ticket.id === ticket.id);
    // A ticket whose discussion was linked has no change, and keeps its version.
    const stored = changes[0] ? changes[0].before : ticket;
    const historyEntries = changes.map(({ entry }) => entry).filter(({ type }) => type !== 'updated');
    const replacedEpisodes = changes.flatMap(({ before, ticket: after }) =>
      before?.episode && before.episode.number !== after.episode?.number ? before.episode : [],
    );
    return [
      this.tickets.put(ticket, stored?.version ?? 0),
      ...this.history.append(ticket.id, historyEntries),
      ...replacedEpisodes.map((episode) => this.episodes.put(ticket.id, episode, ticket.updatedAt)),
      ...this.redTickets.update(stored, ticket),
    ];
  }
}

function toTicketEvent({ ticket, entry }: TicketChange): TicketEvent {
  return numberedEvent('tickets', entry.version, {
    type: `crowsnest.ticket.${entry.type}.v1`,
    time: entry.at,
    subject: ticket.id,
    data: { ticket, change: entry },
  });
}
