import { TOPICS } from '@crowsnest/contracts';
import { TicketEntities } from '@crowsnest/entities';
import { provideEntities, provideOutbox } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { CausesStore } from './causes.store';
import { CountersStore } from './counters.store';
import { EpisodesStore } from './episodes.store';
import { FailingReposStore } from './failing-repos.store';
import { HistoryStore } from './history.store';
import { ListEntriesStore } from './list-entries.store';
import { RedTicketsStore } from './red-tickets.store';
import { ReposStore } from './repos.store';
import { RulesStore } from './rules.store';
import { RunPagesStore } from './run-pages.store';
import { SnapshotLoader } from './snapshot.loader';
import { TalliesStore } from './tallies.store';
import { TicketsStore } from './tickets.store';
import { TimersStore } from './timers.store';
import { UnitOfWorkWriter } from './unit-of-work.writer';

const STORES = [
  CausesStore,
  CountersStore,
  EpisodesStore,
  FailingReposStore,
  HistoryStore,
  ListEntriesStore,
  RedTicketsStore,
  ReposStore,
  RulesStore,
  RunPagesStore,
  SnapshotLoader,
  TalliesStore,
  TicketsStore,
  TimersStore,
  UnitOfWorkWriter,
];

/** The stores are in one module because one transaction writes to most of them. */
@Module({
  providers: [
    provideEntities(TicketEntities),
    provideOutbox(TOPICS.ticketEvents, (dynamo) => new TicketEntities(dynamo).log),
    ...STORES,
  ],
  exports: [TicketEntities, ...STORES],
})
export class StorageModule {}
