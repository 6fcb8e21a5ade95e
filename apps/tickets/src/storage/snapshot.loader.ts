import { Injectable } from '@nestjs/common';
import { createSnapshot, type Snapshot } from '../domain/repo/unit-of-work';
import { ReposStore } from './repos.store';
import { TicketsStore } from './tickets.store';

/** Reads repositories with their tickets. */
@Injectable()
export class SnapshotLoader {
  constructor(
    private readonly repos: ReposStore,
    private readonly tickets: TicketsStore,
  ) {}

  async loadById(id: string): Promise<Snapshot> {
    // The repository is read first. If the ticket changes in between, the repository's version is then out of date.
    const repos = await this.repos.getMany([id]);
    return createSnapshot([], repos, await this.tickets.getMany([id]));
  }

  async loadByAliases(aliasNames: readonly string[]): Promise<Snapshot> {
    const aliases = await this.repos.getAliases(aliasNames);
    const repos = await this.repos.getWithMergeTargets(aliases.map(({ holder }) => holder));
    const tickets = await this.tickets.getMany(repos.filter(({ ci }) => ci.latestFailure).map(({ id }) => id));
    return createSnapshot(aliases, repos, tickets);
  }
}
