import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { ReportsModule } from '../reports/reports.module';
import { WebhooksController } from './webhooks.controller';
import { WebhooksService } from './webhooks.service';

@Module({
  imports: [CommonModule, ReportsModule],
  controllers: [WebhooksController],
  providers: [WebhooksService],
})
export class WebhooksModule {}
