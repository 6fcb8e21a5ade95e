import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { DatabaseModule } from '../database/database.module';
import { ImportController } from './import.controller';
import { ImportService } from './import.service';

@Module({
  imports: [CommonModule, DatabaseModule],
  controllers: [ImportController],
  providers: [ImportService],
})
export class ImportModule {}
