import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { DeadLettersConsumer } from './dead-letters.consumer';
import { DeadLettersController } from './dead-letters.controller';
import { DeadLettersService } from './dead-letters.service';
import { DeadLettersStore } from './dead-letters.store';

@Module({
  imports: [CommonModule],
  controllers: [DeadLettersConsumer, DeadLettersController],
  providers: [DeadLettersService, DeadLettersStore],
})
export class DeadLettersModule {}
