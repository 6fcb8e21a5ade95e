import type { RepoUpdate } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import { randomUUID } from 'node:crypto';
import { getAliases, toNameAlias } from '../domain/repo/aliases';
import { applyDecision } from '../domain/repo/apply-decision';
import { ensureRepo, findRepo, followRename } from '../domain/repo/identify';
import { toState } from '../domain/repo/repo';
import { UnitOfWork } from '../domain/repo/unit-of-work';
import type { Command } from '../domain/ticket/commands';
import { decide } from '../domain/ticket/decide';
import type { Decision } from '../domain/ticket/decision';
import { RulesStore } from '../storage/rules.store';
import { SnapshotLoader } from '../storage/snapshot.loader';
import { RepoUpdater } from './repo-updater';

/** Called on each attempt, so that a retried command has the current time. */
export type CommandFactory = (now: string) => Command;

/** Limits how much one round holds in memory, and how long it keeps requests waiting. */
export const REPOS_PER_ROUND = 100;

/** Executes commands on repositories. Runs must be deduplicated, and go through `RunsService` instead. */
@Injectable()
export class ReposService {
  constructor(
    private readonly clock: Clock,
    private readonly snapshots: SnapshotLoader,
    private readonly rules: RulesStore,
    private readonly updater: RepoUpdater,
  ) {}

  /**
   * Returns the decision that was saved, or nothing if there is no such repository. `minVersion` is a version that the
   * repository is known to have reached.
   */
  async execute(id: string, createCommand: CommandFactory, minVersion?: number): Promise<Decision | undefined> {
    const [saved] = await this.executeOnce([[id, createCommand]], minVersion);
    return saved;
  }

  /** Executes a command on each repository, many in one transaction. Ids that are not known are skipped. */
  async executeEach(commands: ReadonlyMap<string, CommandFactory>): Promise<Decision[]> {
    const decisions: Decision[] = [];
    for (let remaining of chunk([...commands], REPOS_PER_ROUND)) {
      while (remaining.length > 0) {
        const saved = await this.executeOnce(remaining);
        if (saved.length === 0) break;
        decisions.push(...saved);
        const savedIds = new Set(saved.map(({ state }) => state.id));
        remaining = remaining.filter(([id]) => !savedIds.has(id));
      }
    }
    return decisions;
  }

  /** Executes a command on the repository that an event is about. Returns nothing if that is unknown. */
  async executeForEvent(event: RepoUpdate, createCommand: CommandFactory): Promise<Decision | undefined> {
    const repo = findRepo(new UnitOfWork(await this.snapshots.loadByAliases(getAliases(event))), event);
    return repo && this.execute(repo.id, createCommand);
  }

  /** Does nothing if the event's repository id is not known. */
  async rename(event: RepoUpdate): Promise<void> {
    const rules = await this.rules.getCurrent();
    await this.changeIdentity(getAliases(event), (unit) =>
      followRename(unit, event, rules, this.clock.now().getTime()),
    );
  }

  /** For a repository that is expected to report, but may never have done so. */
  ensureExists(name: string): Promise<void> {
    return this.changeIdentity([toNameAlias(name)], (unit) => ensureRepo(unit, name, randomUUID()));
  }

  /** Leaves out the decisions that met a conflict. It returns none only if no repository is known. */
  private executeOnce(commands: readonly [string, CommandFactory][], minVersion?: number): Promise<Decision[]> {
    const ids = commands.map(([id]) => id);
    return this.updater.update(
      async () => {
        const [snapshot, rules] = await Promise.all([
          this.snapshots.loadByIds(ids, minVersion),
          this.rules.getCurrent(),
        ]);
        return commands.flatMap(([id, createCommand]) =>
          snapshot.repos.has(id) ? { id, createCommand, snapshot, rules } : [],
        );
      },
      ({ id, createCommand, snapshot, rules }) => {
        const now = this.clock.now().toISOString();
        const unit = new UnitOfWork(snapshot);
        const decision = decide(toState(unit.getRepo(id), rules, unit.findTicket(id)), createCommand(now));
        applyDecision(unit, decision, now);
        return { unit, result: decision };
      },
    );
  }

  private async changeIdentity(aliases: readonly string[], change: (unit: UnitOfWork) => void): Promise<void> {
    await this.updater.update(
      async () => [await this.snapshots.loadByAliases(aliases)],
      (snapshot) => {
        const unit = new UnitOfWork(snapshot);
        change(unit);
        return { unit, result: undefined };
      },
    );
  }
}
