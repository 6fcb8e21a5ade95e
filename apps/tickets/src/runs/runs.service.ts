import { randomUUID } from 'node:crypto';
import type { Run } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { getPagesToRead } from '../domain/deduplication/seen-runs';
import { applyRuns, type AppliedRuns, type RunResult, type RunsContext } from '../domain/repo/apply-runs';
import { expandHistory } from '../domain/repo/past-runs';
import { UnitOfWork } from '../domain/repo/unit-of-work';
import { RepoUpdater, type Update } from '../repos/repo-updater';
import { RulesStore } from '../storage/rules.store';
import { RunPagesStore } from '../storage/run-pages.store';
import { groupIntoQueues, MAX_RUNS_PER_TRANSACTION, selectRound, withoutOverlap, type RunQueue } from './run-queues';
import { SnapshotCache } from './snapshot.cache';

interface LoadedQueue {
  readonly queue: RunQueue;
  readonly context: RunsContext;
}

@Injectable()
export class RunsService {
  constructor(
    private readonly snapshots: SnapshotCache,
    private readonly rules: RulesStore,
    private readonly runPages: RunPagesStore,
    private readonly updater: RepoUpdater,
  ) {}

  /** Writes each repository once for all of its runs. It is safe to repeat, and to call on several replicas at once. */
  async apply(runs: readonly Run[], now = new Date()): Promise<RunResult[]> {
    const allResults: RunResult[] = [];
    let queues = groupIntoQueues(runs);
    while (queues.length > 0) {
      const round = selectRound(queues);
      const saved = await this.updater.update(
        () => this.load(round, now),
        (loaded) => this.decide(loaded, MAX_RUNS_PER_TRANSACTION),
      );
      for (const { queue, unit, results } of saved) {
        queue.runs.splice(0, results.length);
        allResults.push(...results);
        this.snapshots.set(queue.aliases, unit);
      }
      queues = queues.filter((queue) => queue.runs.length > 0);
    }
    return allResults;
  }

  /** A queue that leads to the same repository as an earlier one is left for a later round. */
  private async load(queues: readonly RunQueue[], now: Date): Promise<LoadedQueue[]> {
    const [snapshots, rules] = await Promise.all([this.snapshots.load(queues), this.rules.getCurrent()]);
    const candidates = snapshots.map(([queue, snapshot]) => {
      const unit = new UnitOfWork(snapshot);
      return { queue, snapshot, repos: queue.aliases.flatMap((alias) => unit.findRepoByAlias(alias) ?? []) };
    });
    const ready = withoutOverlap(candidates, ({ repos }) => repos.map(({ id }) => id));

    const ranges = ready.flatMap(({ queue, repos }) => {
      const runs = queue.runs.slice(0, MAX_RUNS_PER_TRANSACTION).flatMap((run) => [run, ...expandHistory(run)]);
      return repos.flatMap(({ id, seenRuns }) =>
        runs.flatMap((run) => getPagesToRead(id, seenRuns, run, now.getTime())),
      );
    });
    const sealedKeys = await this.runPages.read(ranges, now);
    return ready.map(({ queue, snapshot }) => ({
      queue,
      context: { snapshot, sealedKeys, rules, newId: randomUUID(), now: now.getTime() },
    }));
  }

  private decide(loaded: LoadedQueue, maxRuns: number): Update<AppliedRuns & { queue: RunQueue }> {
    const { queue, context } = loaded;
    const runs = queue.runs.slice(0, maxRuns) as [Run, ...Run[]];
    const { unit, results } = applyRuns(runs, context);
    // If the write conflicts, or its outcome is unknown, the next attempt must read the store.
    if (!unit.isEmpty) this.snapshots.delete(queue.aliases);
    const shrink = runs.length > 1 ? () => this.decide(loaded, Math.ceil(runs.length / 2)) : undefined;
    return { unit, result: { queue, unit, results }, shrink };
  }
}
