import type { ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { ActivityModule } from './activity/activity.module';
import { ChartsModule } from './charts/charts.module';
import { CiModule } from './ci/ci.module';
import { FeedsModule } from './feeds/feeds.module';
import { HostedModule } from './hosted/hosted.module';
import { ImportModule } from './import/import.module';
import { RadarsModule } from './radars/radars.module';
import { RepositoriesModule } from './repositories/repositories.module';
import { RetentionModule } from './retention/retention.module';
import { SeriesModule } from './series/series.module';
import { StarredModule } from './starred/starred.module';
import { SyncModule } from './sync/sync.module';
import { UsersModule } from './users/users.module';

@Module({
  imports: [
    ActivityModule,
    ChartsModule,
    CiModule,
    FeedsModule,
    HostedModule,
    ImportModule,
    RadarsModule,
    RepositoriesModule,
    RetentionModule,
    SeriesModule,
    StarredModule,
    SyncModule,
    UsersModule,
  ],
})
class AppModule {}

export const momentumService: ServiceDefinition = { name: 'momentum', module: AppModule };
