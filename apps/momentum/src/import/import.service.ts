import type { ImportLine, ImportResult, Signal } from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '../database/database';
import { getFirstRetainedDay } from '../domain/days';
import { recordReadings } from '../metrics/star-metrics.store';
import { lockOrCreateByName } from './import.store';
import type { RepoHistory, StarFile } from './star-file';

/** Other requests get their turn between transactions. */
const ROWS_PER_TRANSACTION = 1_500;
const REPOS_PER_TRANSACTION = 200;

@Injectable()
export class ImportService {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
  ) {}

  /** Yields progress, and last the result. One that is cut short is finished by importing the file again. */
  async *apply(file: StarFile): AsyncGenerator<ImportLine> {
    const { retentionDays } = this.context.settings.momentum;
    const fired = { spike: 0, breakout: 0, coldStart: 0, decline: 0 };
    let [done, rows, tooOld, repositories] = [0, 0, 0, 0];
    let batch: RepoHistory[] = [];
    let savedRows = 0;

    for (const history of file.histories(getFirstRetainedDay(this.context.now(), retentionDays))) {
      done += history.rows;
      tooOld += history.tooOld;
      rows += history.readings.length;
      if (history.readings.length > 0) batch.push(history);
      if (rows - savedRows < ROWS_PER_TRANSACTION && batch.length < REPOS_PER_TRANSACTION && done < file.rows) continue;
      for (const signal of await this.database.asService((sql) => this.save(sql, batch))) fired[signal]++;
      repositories += batch.length;
      [batch, savedRows] = [[], rows];
      yield { done, total: file.rows };
    }

    const repeats = file.rows - rows - tooOld;
    const reasons = [
      tooOld > 0 &&
        `Skipped ${tooOld} rows older than ${retentionDays} days: raise CROWSNEST_METRIC_RETENTION_DAYS, or set it to 0, to keep them.`,
      repeats > 0 && `Skipped ${repeats} rows that repeat a repository and day; the highest count stands.`,
    ];
    const result: ImportResult = {
      ...{ rows, skipped: file.rows - rows, repositories },
      ...{ spikes: fired.spike, breakouts: fired.breakout, coldStarts: fired.coldStart, declines: fired.decline },
      message: reasons.filter(Boolean).join(' ') || undefined,
    };
    yield { result };
  }

  private async save(sql: Sql, batch: readonly RepoHistory[]): Promise<Signal[]> {
    const ids = await lockOrCreateByName(
      sql,
      batch.map(({ name }) => name),
      this.context.now(),
    );
    const updates = batch.map(({ name, readings }) => ({
      repositoryId: ids.get(name.toLowerCase()) ?? '',
      readings: readings.map(({ day, stars }) => ({ day, stars, origin: 'import' as const })),
    }));
    return recordReadings(sql, updates, this.context.settings.momentum.thresholds);
  }
}
