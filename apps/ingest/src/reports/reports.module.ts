import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { DeliveriesModule } from '../deliveries/deliveries.module';
import { BackpressureService } from './backpressure.service';
import { ReportsService } from './reports.service';

@Module({
  imports: [CommonModule, DeliveriesModule],
  providers: [BackpressureService, ReportsService],
  exports: [ReportsService],
})
export class ReportsModule {}
