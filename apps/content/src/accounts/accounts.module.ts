import { Module } from '@nestjs/common';
import { ContentCoreModule } from '../core/core.module';
import { AccountCommandsService } from './account-commands.service';
import { AccountQueriesService } from './account-queries.service';
import { AccountsConsumer } from './accounts.consumer';
import { OrganizationsController } from './organizations.controller';
import { UsersController } from './users.controller';

@Module({
  imports: [ContentCoreModule],
  controllers: [AccountsConsumer, OrganizationsController, UsersController],
  providers: [AccountCommandsService, AccountQueriesService],
})
export class AccountsModule {}
