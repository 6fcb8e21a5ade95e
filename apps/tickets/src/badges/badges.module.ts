import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { BadgeRenderer } from './badge-renderer';
import { BadgesController } from './badges.controller';
import { BadgesService } from './badges.service';

@Module({
  imports: [StorageModule],
  controllers: [BadgesController],
  providers: [BadgeRenderer, BadgesService],
})
export class BadgesModule {}
