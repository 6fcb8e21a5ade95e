import { Module } from '@nestjs/common';
import { DatabaseModule } from '../database/database.module';
import { GithubModule } from '../github/github.module';
import { StarredController } from './starred.controller';
import { StarredService } from './starred.service';

@Module({
  imports: [DatabaseModule, GithubModule],
  controllers: [StarredController],
  providers: [StarredService],
})
export class StarredModule {}
