import { raiseFormatOnly } from '@crowsnest/dynamo';
import { ContentEntities } from '@crowsnest/entities';
import { AuditLogModule, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { AccountsModule } from './accounts/accounts.module';
import { CollaboratorsModule } from './collaborators/collaborators.module';
import { CommentsModule } from './comments/comments.module';
import { DiscussionsModule } from './discussions/discussions.module';
import { ForksModule } from './forks/forks.module';
import { GraphqlModule } from './graphql/graphql.module';
import { EtagHook } from './http/etag.hook';
import { LabelsModule } from './labels/labels.module';
import { MilestonesModule } from './milestones/milestones.module';
import { MirrorLookupModule } from './mirror-lookup/mirror-lookup.module';
import { MirrorsModule } from './mirrors/mirrors.module';
import { ReactionsModule } from './reactions/reactions.module';
import { ReposModule } from './repos/repos.module';
import { SearchModule } from './search/search.module';
import { StarsModule } from './stars/stars.module';
import { ThreadsModule } from './threads/threads.module';
import { UserIssuesModule } from './user-issues/user-issues.module';

@Module({
  imports: [
    AccountsModule,
    AuditLogModule.register('content', (dynamo) => new ContentEntities(dynamo).table),
    CollaboratorsModule,
    CommentsModule,
    DiscussionsModule,
    ForksModule,
    GraphqlModule,
    LabelsModule,
    MilestonesModule,
    MirrorsModule,
    MirrorLookupModule,
    ReactionsModule,
    ReposModule,
    SearchModule,
    StarsModule,
    ThreadsModule,
    UserIssuesModule,
  ],
  providers: [EtagHook],
})
class AppModule {}

export const contentService: ServiceDefinition = {
  name: 'content',
  module: AppModule,
  // A release of format 1 would change issues without updating their summaries.
  migrations: [raiseFormatOnly],
};
