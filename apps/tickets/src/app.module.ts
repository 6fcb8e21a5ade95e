import { TOPICS } from '@crowsnest/contracts';
import { TicketEntities } from '@crowsnest/entities';
import { provideEntities, provideOutbox, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { HistoryStore } from './history/history.store';
import { ReposStore } from './repos/repos.store';
import { Snapshots } from './repos/snapshots';
import { RunPagesStore } from './runs/run-pages.store';
import { RunsConsumer } from './runs/runs.consumer';
import { RunsService } from './runs/runs.service';
import { TicketWriter } from './tickets/ticket-writer';
import { TicketsController } from './tickets/tickets.controller';
import { TicketsService } from './tickets/tickets.service';
import { TicketsStore } from './tickets/tickets.store';
import { WorkflowsController } from './workflows/workflows.controller';
import { WorkflowsService } from './workflows/workflows.service';

@Module({
  controllers: [RunsConsumer, TicketsController, WorkflowsController],
  providers: [
    provideEntities(TicketEntities),
    provideOutbox(TOPICS.ticketEvents, (dynamo) => new TicketEntities(dynamo).log),
    HistoryStore,
    ReposStore,
    RunPagesStore,
    RunsService,
    Snapshots,
    TicketsService,
    TicketsStore,
    TicketWriter,
    WorkflowsService,
  ],
})
class TicketsModule {}

export const ticketsService: ServiceDefinition = {
  name: 'tickets',
  module: TicketsModule,
  tables: (binding) => new TicketEntities(binding).specs,
};
