import {
  isPattern,
  isRepoAllowed,
  NOBODY,
  type Ticket,
  type TicketCheck,
  type TicketCheckQuery,
} from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { inBatches } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { CausesService } from '../causes/causes.service';
import { matchTickets, type ResolvedQuery } from '../domain/lists/filters';
import { sortAll } from '../domain/lists/sorts';
import { toState } from '../domain/repo/repo';
import { decide } from '../domain/ticket/decide';
import { FailingReposStore } from '../storage/failing-repos.store';
import { ReposStore } from '../storage/repos.store';
import { RulesStore } from '../storage/rules.store';
import { SnapshotLoader } from '../storage/snapshot.loader';
import { BacklogService } from './backlog.service';

const REPOS_PER_READ = 100;

/** Answers whether any ticket that matches some filters is red. A ticket that is red throughout is never missed. */
@Injectable()
export class TicketCheckService {
  constructor(
    private readonly clock: Clock,
    private readonly backlog: BacklogService,
    private readonly repos: ReposStore,
    private readonly failingRepos: FailingReposStore,
    private readonly snapshots: SnapshotLoader,
    private readonly rules: RulesStore,
    private readonly causes: CausesService,
  ) {}

  async check({
    repo: scope,
    wait,
    limit,
    sort = 'latestFailure',
    ...filters
  }: TicketCheckQuery & Pick<ResolvedQuery, 'anyTeam'>): Promise<TicketCheck> {
    if (filters.cause && filters.cause !== NOBODY) await this.causes.get(filters.cause);
    const backlog = await this.backlog.wait(wait);
    const matches = matchTickets({ ...filters, red: true }, this.clock.now().toISOString());
    const found = new Map<string, Ticket>();
    for await (const ticket of this.scanCandidates(scope)) {
      if (isRepoAllowed(scope ? [scope] : undefined, ticket.repo) && matches(ticket)) found.set(ticket.id, ticket);
      if (found.size > limit) break;
    }
    const items = sortAll([...found.values()], sort).slice(0, limit);
    return { isGreen: found.size === 0 && backlog === 0, backlog, items, hasMore: found.size > limit };
  }

  /** Yields every red ticket of the scope, and some others. A changed rule counts even if it has not been applied yet. */
  private async *scanCandidates(scope: string | undefined): AsyncGenerator<Ticket> {
    const changedScopes = (await this.rules.listPendingSweeps()).map(({ value }) => value.scope);
    const rules = await this.rules.getCurrent();

    for await (const batch of inBatches(this.scanIds(scope, changedScopes), REPOS_PER_READ)) {
      const { repos, tickets } = await this.snapshots.loadByIds(batch);
      const now = this.clock.now().toISOString();
      const applyPolicy = { type: 'applyPolicy', cause: { at: now, actor: null, via: 'policy' }, now } as const;
      for (const repo of repos.values()) {
        const stored = tickets.get(repo.id);
        const ticket = isRepoAllowed(changedScopes, repo.identity.name)
          ? decide(toState(repo, rules, stored), applyPolicy).state.ticket
          : stored;
        if (ticket) yield ticket;
      }
    }
  }

  private async *scanIds(scope: string | undefined, changedScopes: readonly string[]): AsyncGenerator<string> {
    if (scope && !isPattern(scope)) return yield* await this.repos.findIdsEverNamed(scope);
    for await (const { id, name, isTicketRed } of this.failingRepos.scan(scope))
      if (isTicketRed || isRepoAllowed(changedScopes, name)) yield id;
  }
}
