import { GithubClient } from '@crowsnest/github';
import { HealthService, ServiceContext, type ServiceDefinition } from '@crowsnest/platform';
import { Module, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { ActivityController } from './activity/activity.controller';
import { OutboxRelayJob } from './activity/outbox-relay.job';
import { CiConsumer } from './ci/ci.consumer';
import { Database } from './database/database';
import { HostedConsumer } from './hosted/hosted.consumer';
import { ImportController } from './import/import.controller';
import { ImportService } from './import/import.service';
import { RadarsController } from './radars/radars.controller';
import { RadarsService } from './radars/radars.service';
import { RepoLookupService } from './radars/repo-lookup.service';
import { RepositoriesController } from './repositories/repositories.controller';
import { RepositoriesService } from './repositories/repositories.service';
import { RetentionJob } from './retention/retention.job';
import { StarredController } from './starred/starred.controller';
import { StarredService } from './starred/starred.service';
import { SyncJob } from './sync/sync.job';
import { UsersConsumer } from './users/users.consumer';

@Module({
  controllers: [
    ActivityController,
    CiConsumer,
    HostedConsumer,
    ImportController,
    RadarsController,
    RepositoriesController,
    StarredController,
    UsersConsumer,
  ],
  providers: [
    {
      provide: Database,
      inject: [ServiceContext],
      useFactory: ({ settings }: ServiceContext) => Database.open(settings),
    },
    {
      provide: GithubClient,
      inject: [ServiceContext],
      useFactory: ({ settings, now }: ServiceContext) => new GithubClient(settings.github, now),
    },
    ImportService,
    OutboxRelayJob,
    RadarsService,
    RepoLookupService,
    RepositoriesService,
    RetentionJob,
    StarredService,
    SyncJob,
  ],
})
class MomentumModule implements OnModuleInit, OnApplicationShutdown {
  constructor(
    private readonly database: Database,
    private readonly health: HealthService,
  ) {}

  onModuleInit(): void {
    this.health.addComponentCheck('momentum: PostgreSQL', () => this.database.asService(() => Promise.resolve(true)));
  }

  onApplicationShutdown(): Promise<void> {
    return this.database.close();
  }
}

export const momentumService: ServiceDefinition = { name: 'momentum', module: MomentumModule };
