import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { LogRulesController } from './log-rules.controller';
import { LogRulesService } from './log-rules.service';

@Module({
  imports: [StorageModule],
  controllers: [LogRulesController],
  providers: [LogRulesService],
})
export class LogRulesModule {}
