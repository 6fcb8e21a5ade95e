import { raiseFormatOnly } from '@crowsnest/dynamo';
import { NotifierEntities } from '@crowsnest/entities';
import { AuditLogModule, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { ChannelsModule } from './channels/channels.module';
import { DeliveriesModule } from './deliveries/deliveries.module';
import { DiagnosesModule } from './diagnoses/diagnoses.module';
import { DigestsModule } from './digests/digests.module';
import { NotificationsModule } from './notifications/notifications.module';
import { PersonalMailModule } from './personal-mail/personal-mail.module';
import { RemindersModule } from './reminders/reminders.module';
import { TrackersModule } from './trackers/trackers.module';

@Module({
  imports: [
    AuditLogModule.register('notifier', (dynamo) => new NotifierEntities(dynamo).table),
    ChannelsModule,
    DeliveriesModule,
    DiagnosesModule,
    DigestsModule,
    NotificationsModule,
    PersonalMailModule,
    RemindersModule,
    TrackersModule,
  ],
})
class AppModule {}

export const notifierService: ServiceDefinition = {
  name: 'notifier',
  module: AppModule,
  // A release of format 1 does not know the newer kinds of channels and events.
  migrations: [raiseFormatOnly],
};
