import { PRIORITIES, type Coverage, type TicketFilterChoices } from '@crowsnest/contracts';
import type { Facets, StoredCounter } from '@crowsnest/entities';
import { groupBy } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { sortBy, uniq } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import { SCOPES, sumCounts } from '../domain/lists/facets';
import { matchFacets } from '../domain/lists/filters';
import { CausesStore } from '../storage/causes.store';
import { CountersStore } from '../storage/counters.store';
import { CountersRollUpJob } from './counters-roll-up.job';

export type CountersByScope = ReadonlyMap<string, readonly StoredCounter[]>;

@Injectable()
export class CountsService {
  constructor(
    private readonly counters: CountersStore,
    private readonly causes: CausesStore,
    private readonly rollUpJob: CountersRollUpJob,
  ) {}

  /** The counters include every change that was stored before the call, unless the store takes no writes. */
  async load(scopes: readonly string[]): Promise<CountersByScope> {
    // Lists must still be readable on a full disk. The job's own next run reports the error.
    await this.rollUpJob.run().catch(() => undefined);
    return new Map(
      await Promise.all(uniq(scopes).map(async (scope) => [scope, await this.counters.list(scope)] as const)),
    );
  }

  async getCoverage(): Promise<Coverage> {
    const counters = await this.load([SCOPES.repos, SCOPES.all]);
    return {
      repositories: sumCounts(counters.get(SCOPES.repos) ?? []),
      red: sumCounts(counters.get(SCOPES.all) ?? [], matchFacets({ red: true })),
    };
  }

  async getFilterChoices(): Promise<TicketFilterChoices> {
    const [counters, causes] = await Promise.all([
      this.load([SCOPES.all, SCOPES.teams, SCOPES.assignees]),
      this.causes.listOpen(),
    ]);
    const countBy = (
      scope: string,
      getValues: (facets: Partial<Facets>) => readonly (string | null | undefined)[],
    ): TicketFilterChoices['team'] => {
      const rows = (counters.get(scope) ?? []).flatMap(({ facets, count }) =>
        getValues(facets).flatMap((value) => (value ? { value, count } : [])),
      );
      return [...groupBy(rows, ({ value }) => value.toLowerCase()).values()]
        .map((same) => ({ value: same[0].value, count: sumBy(same, ({ count }) => count) }))
        .sort((a, b) => a.value.localeCompare(b.value, 'en'));
    };
    const priorities = countBy(SCOPES.all, ({ priority }) => [priority]);
    return {
      team: countBy(SCOPES.teams, ({ team }) => [team]),
      assignee: countBy(SCOPES.assignees, ({ assignee }) => [assignee]),
      source: countBy(SCOPES.all, ({ sources = [] }) => sources),
      priority: PRIORITIES.flatMap((priority) => priorities.filter(({ value }) => value === priority)),
      category: countBy(SCOPES.all, ({ categories = [] }) => categories),
      cause: sortBy(causes, ['title']).map(({ id, title }) => ({ value: id, title })),
    };
  }
}
