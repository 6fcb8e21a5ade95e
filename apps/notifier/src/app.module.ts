import { NotifierEntities } from '@crowsnest/entities';
import { provideEntities, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { ChannelsController } from './channels/channels.controller';
import { ChannelsService } from './channels/channels.service';
import { ChannelsStore } from './storage/channels.store';
import { DeliveriesController } from './deliveries/deliveries.controller';
import { DeliveriesService } from './deliveries/deliveries.service';
import { DeliveriesStore } from './storage/deliveries.store';
import { DispatchJob } from './dispatch/dispatch.job';
import { NotificationsConsumer } from './notifications/notifications.consumer';
import { RemindersJob } from './reminders/reminders.job';
import { NotificationStatesStore } from './storage/notification-states.store';
import { SenderService } from './transports/sender.service';

@Module({
  controllers: [ChannelsController, DeliveriesController, NotificationsConsumer],
  providers: [
    provideEntities(NotifierEntities),
    ChannelsService,
    ChannelsStore,
    DeliveriesService,
    DeliveriesStore,
    DispatchJob,
    RemindersJob,
    SenderService,
    NotificationStatesStore,
  ],
})
class NotifierModule {}

export const notifierService: ServiceDefinition = {
  name: 'notifier',
  module: NotifierModule,
};
