import { raiseFormatOnly } from '@crowsnest/dynamo';
import { IngestEntities } from '@crowsnest/entities';
import { AuditLogModule, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { DeadLettersModule } from './dead-letters/dead-letters.module';
import { DeliveriesModule } from './deliveries/deliveries.module';
import { PlainEventsModule } from './plain-events/plain-events.module';
import { WatchesModule } from './watches/watches.module';
import { WebhooksModule } from './webhooks/webhooks.module';

@Module({
  imports: [
    AuditLogModule.register('ingest', (dynamo) => new IngestEntities(dynamo).table),
    DeadLettersModule,
    DeliveriesModule,
    PlainEventsModule,
    WatchesModule,
    WebhooksModule,
  ],
})
class AppModule {}

export const ingestService: ServiceDefinition = {
  name: 'ingest',
  module: AppModule,
  // A release of format 1 cannot read GitLab's watches.
  migrations: [raiseFormatOnly],
};
