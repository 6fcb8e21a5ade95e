import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { DatabaseModule } from '../database/database.module';
import { FeedsController } from './feeds.controller';
import { FeedsService } from './feeds.service';

@Module({
  imports: [CommonModule, DatabaseModule],
  controllers: [FeedsController],
  providers: [FeedsService],
})
export class FeedsModule {}
