import { fitsOneTransaction, type OutboxChange } from '@crowsnest/dynamo';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import type { UnitOfWork } from '../domain/repo/unit-of-work';
import { UnitOfWorkWriter } from '../storage/unit-of-work.writer';

export interface Update<Result> {
  readonly unit: UnitOfWork;
  readonly result: Result;
  /** Decides again on a smaller part of the work. It is called if `unit` does not fit in one transaction. */
  readonly shrink?: () => Update<Result>;
}

/** Every change to a repository or a ticket goes through `update`. */
@Injectable()
export class RepoUpdater {
  constructor(private readonly writer: UnitOfWorkWriter) {}

  /**
   * Loads some inputs, decides on each, and saves each decision atomically. A decision is dropped if another writer
   * has changed its repository since the load. If all of them are dropped, everything is tried again.
   *
   * Returns the results of the decisions that were saved, or that had nothing to save.
   */
  update<Input, Result>(
    load: () => Promise<readonly Input[]>,
    decide: (input: Input) => Update<Result>,
  ): Promise<Result[]> {
    return retryOnConflict(async () => {
      const prepared = (await load()).map((input) => this.prepare(decide(input)));
      const saved = await this.writer.commitEach(prepared.flatMap(({ change }) => change ?? []));
      const results = prepared.filter(({ change }) => !change || saved.has(change)).map(({ result }) => result);
      return results.length === 0 && prepared.length > 0 ? VERSION_CONFLICT : results;
    });
  }

  private prepare<Result>({ unit, result, shrink }: Update<Result>): { result: Result; change?: OutboxChange } {
    if (unit.isEmpty) return { result };
    const change = this.writer.prepare(unit);
    return shrink && !fitsOneTransaction(change) ? this.prepare(shrink()) : { result, change };
  }
}
