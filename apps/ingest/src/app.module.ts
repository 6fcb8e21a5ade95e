import { TOPICS } from '@crowsnest/contracts';
import { IngestEntities } from '@crowsnest/entities';
import { provideEntities, provideOutbox, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { DeadLettersConsumer } from './dead-letters/dead-letters.consumer';
import { DeadLettersController } from './dead-letters/dead-letters.controller';
import { DeadLettersService } from './dead-letters/dead-letters.service';
import { DeadLettersStore } from './dead-letters/dead-letters.store';
import { DeliveriesController } from './deliveries/deliveries.controller';
import { DeliveriesService } from './deliveries/deliveries.service';
import { PlainEventsConsumer } from './plain-events/plain-events.consumer';
import { PlainEventsController } from './plain-events/plain-events.controller';
import { BackpressureService } from './reports/backpressure.service';
import { ReportsService } from './reports/reports.service';
import { Poller } from './watches/poller.job';
import { WatchesController } from './watches/watches.controller';
import { WatchesService } from './watches/watches.service';
import { WatchesStore } from './watches/watches.store';
import { WebhooksController } from './webhooks/webhooks.controller';
import { WebhooksService } from './webhooks/webhooks.service';

@Module({
  controllers: [
    PlainEventsController,
    PlainEventsConsumer,
    WebhooksController,
    WatchesController,
    DeliveriesController,
    DeadLettersController,
    DeadLettersConsumer,
  ],
  providers: [
    provideEntities(IngestEntities),
    provideOutbox(TOPICS.watchEvents, (dynamo) => new IngestEntities(dynamo).table),
    BackpressureService,
    Poller,
    DeliveriesService,
    ReportsService,
    WatchesService,
    WatchesStore,
    WebhooksService,
    DeadLettersService,
    DeadLettersStore,
  ],
})
class IngestModule {}

export const ingestService: ServiceDefinition = {
  name: 'ingest',
  module: IngestModule,
};
