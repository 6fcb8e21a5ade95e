import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { DatabaseModule } from '../database/database.module';
import { RetentionJob } from './retention.job';

@Module({
  imports: [CommonModule, DatabaseModule],
  providers: [RetentionJob],
})
export class RetentionModule {}
