import { Module } from '@nestjs/common';
import { ContentCoreModule } from '../core/core.module';
import { DiscussionsConsumer } from './discussions.consumer';
import { DiscussionsService } from './discussions.service';

@Module({
  imports: [ContentCoreModule],
  controllers: [DiscussionsConsumer],
  providers: [DiscussionsService],
})
export class DiscussionsModule {}
