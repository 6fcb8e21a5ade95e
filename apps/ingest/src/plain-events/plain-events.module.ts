import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { DeliveriesModule } from '../deliveries/deliveries.module';
import { ReportsModule } from '../reports/reports.module';
import { PlainEventsConsumer } from './plain-events.consumer';
import { PlainEventsController } from './plain-events.controller';
import { PlainEventsService } from './plain-events.service';

@Module({
  imports: [CommonModule, DeliveriesModule, ReportsModule],
  controllers: [PlainEventsConsumer, PlainEventsController],
  providers: [PlainEventsService],
})
export class PlainEventsModule {}
