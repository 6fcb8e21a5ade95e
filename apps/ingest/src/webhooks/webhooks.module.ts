import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { ReportsModule } from '../reports/reports.module';
import { TrackingModule } from '../tracking/tracking.module';
import { GithubRunsService } from './github-runs.service';
import { WebhooksController } from './webhooks.controller';
import { WebhooksService } from './webhooks.service';

@Module({
  imports: [CommonModule, ReportsModule, TrackingModule],
  controllers: [WebhooksController],
  providers: [GithubRunsService, WebhooksService],
})
export class WebhooksModule {}
