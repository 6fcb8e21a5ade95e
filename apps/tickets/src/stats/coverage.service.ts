import type { Coverage } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { RedTicketsStore } from '../storage/red-tickets.store';
import { ReposStore } from '../storage/repos.store';

/** Counting takes longer in a larger fleet, so a count is cached for this many times as long as it took. */
const CACHE_TIME_FACTOR = 30;
/** The count of a smaller fleet is not cached. */
const MIN_CACHED_FLEET_SIZE = 1_000;

/** Counts the known repositories and the red ones. */
@Injectable()
export class CoverageService {
  private cached?: Promise<Coverage>;
  private cachedUntil = 0;

  constructor(
    private readonly repos: ReposStore,
    private readonly redTickets: RedTicketsStore,
  ) {}

  get(): Promise<Coverage> {
    if (this.cached && performance.now() < this.cachedUntil) return this.cached;
    const startedAt = performance.now();
    this.cachedUntil = Infinity;
    this.cached = Promise.all([this.repos.count(), this.redTickets.count()]).then(([repositories, red]) => ({
      repositories,
      red,
    }));
    this.cached.then(
      ({ repositories }) =>
        (this.cachedUntil =
          repositories < MIN_CACHED_FLEET_SIZE ? 0 : startedAt + CACHE_TIME_FACTOR * (performance.now() - startedAt)),
      () => (this.cachedUntil = 0),
    );
    return this.cached;
  }
}
