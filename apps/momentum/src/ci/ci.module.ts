import { Module } from '@nestjs/common';
import { DatabaseModule } from '../database/database.module';
import { CiConsumer } from './ci.consumer';
import { CiService } from './ci.service';

@Module({
  imports: [DatabaseModule],
  controllers: [CiConsumer],
  providers: [CiService],
})
export class CiModule {}
