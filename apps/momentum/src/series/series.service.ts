import type { Caller, Page, SeriesQuery } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { getRepository } from '../storage/repositories.store';
import { exportSeries, readSeries, type Series } from './series.store';

export interface CsvFile {
  readonly fileName: string;
  readonly csv: string;
}

@Injectable()
export class SeriesService {
  constructor(private readonly database: Database) {}

  /** Returns the whole series as a file if the query's format is `csv`, and otherwise one page of it. */
  read<Row, Item>(
    series: Series<Row, Item>,
    repoId: string,
    query: SeriesQuery,
    caller: Caller,
  ): Promise<Page<Item> | CsvFile> {
    return this.database.asUser(caller, async (sql) => {
      const repository = await getRepository(sql, repoId);
      if (query.format !== 'csv') return readSeries(sql, series, repository, query);
      return {
        fileName: `${repository.name}-${series.name}.csv`,
        csv: await exportSeries(sql, series, repository, query),
      };
    });
  }
}
