import type { Readable } from 'node:stream';
import type { ImportLine, ImportQuery, ImportResult, Signal } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database, type Sql } from '../database/database';
import { getFirstRetainedDay, toDayNumber } from '../domain/days';
import { recordReadings } from '../storage/star-metrics.store';
import { lockOrCreateByName } from './import.store';
import { StarFile, type RepoHistory } from './star-file';
import { withUpload, type ReadListener } from './upload';

/** Short transactions let other requests run during an import. */
const ROWS_PER_TRANSACTION = 1_500;
const REPOS_PER_TRANSACTION = 200;

@Injectable()
export class ImportService {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    private readonly database: Database,
  ) {}

  /**
   * Reads and checks the whole upload, and throws if any row is bad. The returned generator then stores the rows,
   * yielding progress and finally the result. If it stops part way, importing the file again completes the import.
   */
  async start(
    upload: Readable,
    { dateFormat }: ImportQuery,
    onChecked?: ReadListener,
  ): Promise<AsyncGenerator<ImportLine>> {
    const today = toDayNumber(this.clock.now());
    return this.store(await withUpload(upload, (text) => StarFile.read(text, dateFormat, today), onChecked));
  }

  private async *store(file: StarFile): AsyncGenerator<ImportLine> {
    const { retentionDays } = this.config;
    const fired = { spike: 0, breakout: 0, coldStart: 0, decline: 0 };
    let [done, rows, tooOld, repositories] = [0, 0, 0, 0];
    let batch: RepoHistory[] = [];
    let savedRows = 0;

    for (const history of file.histories(getFirstRetainedDay(this.clock.now(), retentionDays))) {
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
      repeats > 0 && `Skipped ${repeats} rows that repeat a repository and day; the highest count is used.`,
    ];
    const result: ImportResult = {
      rows,
      skipped: file.rows - rows,
      repositories,
      spikes: fired.spike,
      breakouts: fired.breakout,
      coldStarts: fired.coldStart,
      declines: fired.decline,
      message: reasons.filter(Boolean).join(' ') || undefined,
    };
    yield { result };
  }

  private async save(sql: Sql, batch: readonly RepoHistory[]): Promise<Signal[]> {
    const ids = await lockOrCreateByName(
      sql,
      batch.map(({ name }) => name),
      this.clock.now(),
    );
    const updates = batch.map(({ name, readings }) => ({
      repositoryId: ids.get(name.toLowerCase()) ?? '',
      readings: readings.map(({ day, stars }) => ({ day, stars, origin: 'import' as const })),
    }));
    return recordReadings(sql, updates, this.config.thresholds);
  }
}
