import {
  ApiError,
  LIMITS,
  type Caller,
  type NewStarChart,
  type Page,
  type PageQuery,
  type StarChart,
  type StarChartQuery,
} from '@crowsnest/contracts';
import { Clock, createKey, hashKey } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { toDayNumber } from '../domain/days';
import { RepoLookupService } from '../tracking/repo-lookup.service';
import { TrackingService } from '../tracking/tracking.service';
import { lockUser } from '../users/users.store';
import { countCharts, deleteChart, findChartLines, getChart, insertChart, listCharts } from './charts.store';

/** A chart's id is the hash of its key. Its repositories are synced for as long as it exists. */
@Injectable()
export class ChartsService {
  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly lookup: RepoLookupService,
    private readonly tracking: TrackingService,
  ) {}

  async create({ repos }: NewStarChart, caller: Caller): Promise<{ chart: StarChart; key: string }> {
    // As a member, even an admin finds only public repositories.
    const found = await Promise.all(repos.map((repo) => this.lookup.find(repo, { ...caller, role: 'member' })));
    const { key, keyHash: id } = createKey();
    const now = this.clock.now();
    const { chart, saved } = await this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, now);
      if ((await countCharts(sql, caller.id)) >= LIMITS.chartsPerUser)
        throw new ApiError('limit-reached', `A user has at most ${LIMITS.chartsPerUser} charts. Revoke one first.`);
      const repositories = await this.tracking.saveAll(sql, found, now);
      await insertChart(
        sql,
        id,
        repositories.map((repository) => repository.id),
        caller,
        now,
      );
      return { chart: await getChart(sql, id), saved: repositories };
    });
    await Promise.all(saved.map((repository) => this.tracking.syncIfDue(repository)));
    return { chart, key };
  }

  list(query: PageQuery, caller: Caller): Promise<Page<StarChart>> {
    return this.database.asUser(caller, (sql) => listCharts(sql, query));
  }

  async revoke(id: string, caller: Caller): Promise<void> {
    await this.database.asUser(caller, (sql) => getChart(sql, id));
    await this.database.asService((sql) => deleteChart(sql, id));
  }

  async render(key: string, query: StarChartQuery): Promise<string> {
    const lines = await this.database.asService((sql) => findChartLines(sql, hashKey(key)));
    if (!lines) throw new ApiError('bad-signature', "The chart's key is wrong, or has been revoked.");
    // The library of scales is loaded on first use, to keep the start quick.
    const { renderChart } = await import('./render-chart');
    return renderChart(lines, query, toDayNumber(this.clock.now()));
  }
}
