import { TOPICS } from '@crowsnest/contracts';
import { AccountEntities } from '@crowsnest/entities';
import { provideEntities, provideOutbox } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { AccountsStore } from './accounts.store';
import { SessionsStore } from './sessions.store';

@Module({
  providers: [
    provideEntities(AccountEntities),
    provideOutbox(TOPICS.accountEvents, (dynamo) => new AccountEntities(dynamo).table),
    AccountsStore,
    SessionsStore,
  ],
  exports: [AccountsStore, SessionsStore],
})
export class StorageModule {}
