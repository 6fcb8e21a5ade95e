import { NotifierEntities } from '@crowsnest/entities';
import { provideEntities } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { CausesStore } from './causes.store';
import { ChannelsStore } from './channels.store';
import { DeliveriesStore } from './deliveries.store';
import { DiagnosesStore } from './diagnoses.store';
import { NotificationStatesStore } from './notification-states.store';

@Module({
  providers: [
    provideEntities(NotifierEntities),
    CausesStore,
    ChannelsStore,
    DeliveriesStore,
    DiagnosesStore,
    NotificationStatesStore,
  ],
  exports: [NotifierEntities, CausesStore, ChannelsStore, DeliveriesStore, DiagnosesStore, NotificationStatesStore],
})
export class StorageModule {}
