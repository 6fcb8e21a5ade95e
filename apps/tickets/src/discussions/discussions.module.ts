import { Module } from '@nestjs/common';
import { ReposModule } from '../repos/repos.module';
import { DiscussionsConsumer } from './discussions.consumer';
import { DiscussionsService } from './discussions.service';

@Module({
  imports: [ReposModule],
  controllers: [DiscussionsConsumer],
  providers: [DiscussionsService],
})
export class DiscussionsModule {}
