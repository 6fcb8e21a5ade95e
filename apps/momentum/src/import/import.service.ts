import { LIMITS, type ImportLine, type ImportQuery, type ImportResult, type Signal } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import type { Readable } from 'node:stream';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database, type Sql } from '../database/database';
import { getFirstRetainedDay, toDayNumber } from '../domain/days';
import { dropGlitches } from '../domain/signals';
import { recordReadings } from '../storage/star-metrics.store';
import { lockOrCreateByName, saveOlderReadings, type LockedRepository } from './import.store';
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
  async start(upload: Readable, query: ImportQuery, onChecked?: ReadListener): Promise<AsyncGenerator<ImportLine>> {
    const today = toDayNumber(this.clock.now());
    return this.store(await withUpload(upload, (text) => StarFile.read(text, query, today), onChecked));
  }

  private async *store(file: StarFile): AsyncGenerator<ImportLine> {
    const { retentionDays } = this.config;
    const fired = { spike: 0, breakout: 0, coldStart: 0, decline: 0 };
    let done = 0;
    let rows = 0;
    let tooOld = 0;
    let repositories = 0;
    let batch: RepoHistory[] = [];
    let savedRows = 0;
    const firstRepositories: ImportResult['firstRepositories'] = [];

    for (const history of file.histories(getFirstRetainedDay(this.clock.now(), retentionDays))) {
      done += history.rows;
      tooOld += history.tooOld;
      rows += history.readings.length;
      batch.push(history);
      if (done - savedRows < ROWS_PER_TRANSACTION && batch.length < REPOS_PER_TRANSACTION && done < file.rows) continue;
      const saved = await this.database.asService((sql) => this.save(sql, batch));
      for (const signal of saved.fired) fired[signal]++;
      const room = LIMITS.reposNamedByImport - firstRepositories.length;
      for (const { github_id, full_name } of saved.repositories.slice(0, room))
        firstRepositories.push({ githubRepoId: github_id, fullName: full_name });
      repositories += batch.length;
      batch = [];
      savedRows = done;
      yield { done, total: file.rows };
    }

    const repeats = file.rows - rows - tooOld;
    const reasons = [
      tooOld > 0 &&
        `Skipped ${tooOld} rows older than ${retentionDays} days as daily readings, and kept one a week of them for the lifetime chart. To keep them all, raise CROWSNEST_METRIC_RETENTION_DAYS, or set it to 0.`,
      repeats > 0 && `Skipped ${repeats} rows that repeat a repository and day; the highest count is used.`,
      file.totalLine && `Skipped the closing row of totals, on line ${file.totalLine}.`,
    ];
    const result: ImportResult = {
      rows,
      skipped: file.rows - rows + (file.totalLine ? 1 : 0),
      repositories,
      firstRepositories,
      spikes: fired.spike,
      breakouts: fired.breakout,
      coldStarts: fired.coldStart,
      declines: fired.decline,
      message: reasons.filter(Boolean).join(' ') || undefined,
    };
    yield { result };
  }

  private async save(
    sql: Sql,
    batch: readonly RepoHistory[],
  ): Promise<{ fired: Signal[]; repositories: LockedRepository[] }> {
    const { thresholds } = this.config;
    const byName = await lockOrCreateByName(
      sql,
      batch.map(({ name }) => name),
      this.clock.now(),
    );
    const found = batch.map((history) => ({
      ...history,
      repository: byName.get(history.name.toLowerCase()) as LockedRepository,
    }));
    await saveOlderReadings(
      sql,
      found.map(({ repository, olderReadings }) => ({
        repositoryId: repository.id,
        readings: dropGlitches(olderReadings, thresholds),
      })),
    );
    const updates = found.map(({ repository, readings }) => ({
      repositoryId: repository.id,
      readings: readings.map(({ day, stars }) => ({ day, stars, origin: 'import' as const })),
    }));
    return {
      fired: await recordReadings(sql, updates, thresholds),
      repositories: found.map(({ repository }) => repository),
    };
  }
}
