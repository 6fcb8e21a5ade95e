import { Module } from '@nestjs/common';
import { ProxyModule } from '../proxy/proxy.module';
import { IssueSearchController } from './issue-search.controller';
import { IssueSearchService } from './issue-search.service';
import { MatchFinder } from './match-finder';
import { ResultLoader } from './result-loader';
import { SearchController } from './search.controller';
import { SearchService } from './search.service';

@Module({
  imports: [ProxyModule],
  controllers: [IssueSearchController, SearchController],
  providers: [IssueSearchService, MatchFinder, ResultLoader, SearchService],
  exports: [MatchFinder, ResultLoader],
})
export class SearchModule {}
