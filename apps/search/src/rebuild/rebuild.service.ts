import type { SearchIndex, SnapshotEvent } from '@crowsnest/contracts';
import { Metrics } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { Database } from '../database/database';
import { fromSnapshotItem } from '../domain/to-entries';
import { Indexer } from '../indexing/indexer';
import { listSources, recordPage, startRebuilds } from '../storage/sources.store';
import { RebuildJob } from './rebuild.job';

/** A rebuild writes over the index in place, so that searches keep working. */
@Injectable()
export class RebuildService {
  constructor(
    private readonly database: Database,
    private readonly indexer: Indexer,
    private readonly job: RebuildJob,
    metrics: Metrics,
  ) {
    metrics.gaugeByLabel(
      'crowsnest_search_rebuilding',
      "Whether a source's rebuild has yet to finish",
      'source',
      async () => (await database.read(listSources)).map(({ name, status }) => [name, Number(status !== 'done')]),
    );
  }

  async getProgress(): Promise<SearchIndex> {
    const sources = (await this.database.read(listSources)).map(
      ({ name, status, itemsRead, startedAt, finishedAt }) => ({
        name,
        status,
        itemsRead,
        startedAt: startedAt.toISOString(),
        finishedAt: finishedAt?.toISOString() ?? null,
      }),
    );
    return { isRebuilding: sources.some(({ status }) => status !== 'done'), sources };
  }

  async restart(): Promise<SearchIndex> {
    await this.database.write((sql) => startRebuilds(sql, randomUUID(), true));
    const progress = await this.getProgress();
    this.job.wake();
    return progress;
  }

  /** Returns the number that belong to the current rebuild. The others may be out of date, and are skipped. */
  async applySnapshots(snapshots: readonly SnapshotEvent['data'][]): Promise<number> {
    let appliedCount = 0;
    for (const { name, rebuildId, startedAt } of await this.database.read(listSources)) {
      const current = snapshots.filter((snapshot) => snapshot.source === name && snapshot.rebuildId === rebuildId);
      await this.indexer.index(
        current.flatMap(({ items }) => items.flatMap(fromSnapshotItem)),
        startedAt,
      );
      for (const { pageEnd, ...request } of current)
        if (pageEnd) await this.database.write((sql) => recordPage(sql, request, pageEnd));
      appliedCount += current.length;
    }
    this.job.wake();
    return appliedCount;
  }
}
