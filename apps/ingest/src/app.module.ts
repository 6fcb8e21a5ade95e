import { IngestEntities } from '@crowsnest/entities';
import { provideEntities, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { DeadLettersConsumer } from './dead-letters/dead-letters.consumer';
import { DeadLettersController } from './dead-letters/dead-letters.controller';
import { DeadLettersService } from './dead-letters/dead-letters.service';
import { DeadLettersStore } from './dead-letters/dead-letters.store';
import { PlainEventsConsumer } from './plain-events/plain-events.consumer';
import { PlainEventsController } from './plain-events/plain-events.controller';
import { ReportsService } from './reports/reports.service';
import { GithubController } from './webhooks/github.controller';

@Module({
  controllers: [
    PlainEventsController,
    PlainEventsConsumer,
    GithubController,
    DeadLettersController,
    DeadLettersConsumer,
  ],
  providers: [provideEntities(IngestEntities), ReportsService, DeadLettersService, DeadLettersStore],
})
class IngestModule {}

export const ingestService: ServiceDefinition = {
  name: 'ingest',
  module: IngestModule,
  tables: (binding) => [new IngestEntities(binding).spec],
};
