import { ApiError, isPattern, isRed, isRepoAllowed, isSameName, type Badge } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { RedTicketsStore } from '../storage/red-tickets.store';
import { ReposStore } from '../storage/repos.store';
import { RulesStore } from '../storage/rules.store';
import { TicketsStore } from '../storage/tickets.store';

interface BadgeStatus {
  readonly message: string;
  readonly color: string;
}

const PASSING: BadgeStatus = { message: 'passing', color: 'brightgreen' };
const FAILING: BadgeStatus = { message: 'failing', color: 'red' };
const NO_RUNS: BadgeStatus = { message: 'no runs', color: 'lightgrey' };

/** Counts are cached because counting reads an item for every red ticket, and anyone with the link can ask. */
const COUNT_TTL_MS = 5_000;

@Injectable()
export class BadgeRenderer {
  private readonly redCounts = new LRUCache<string, Promise<number>>({ max: 1_000, ttl: COUNT_TTL_MS });

  constructor(
    private readonly repos: ReposStore,
    private readonly tickets: TicketsStore,
    private readonly redTickets: RedTicketsStore,
    private readonly rules: RulesStore,
  ) {}

  /** Returns the badge as SVG. */
  async render(badge: Badge, repo: string = badge.repo): Promise<string> {
    const status = await (isPattern(repo) ? this.getPatternStatus(badge) : this.getRepoStatus(badge, repo));
    // Imported here because loading its tables of glyph widths would slow down every start.
    const { makeBadge } = await import('badge-maker');
    return makeBadge({ label: 'ci', ...status });
  }

  private async getRepoStatus(badge: Badge, name: string): Promise<BadgeStatus> {
    const { team } = (await this.rules.getCurrent()).getPolicy(name);
    if (!covers(badge, name, team)) throw new ApiError('not-found', 'The badge does not cover this repository.');
    const repos = await this.repos.findByName(name);
    if ((await this.tickets.getMany(repos.map(({ id }) => id))).some(isRed)) return FAILING;
    return repos.some(({ ci }) => ci.workflows.length > 0) ? PASSING : NO_RUNS;
  }

  private async getPatternStatus(badge: Badge): Promise<BadgeStatus> {
    let pendingCount = this.redCounts.get(badge.id);
    if (!pendingCount) this.redCounts.set(badge.id, (pendingCount = this.countRed(badge)));
    const count = await pendingCount.catch((error: unknown) => {
      this.redCounts.delete(badge.id);
      throw error;
    });
    return count === 0 ? PASSING : { ...FAILING, message: `${count} failing` };
  }

  private async countRed(badge: Badge): Promise<number> {
    let count = 0;
    for await (const { value } of this.redTickets.scanLongestFirst())
      if (covers(badge, value.repo, value.team)) count++;
    return count;
  }
}

function covers(badge: Badge, repo: string, team: string | null): boolean {
  return isRepoAllowed([badge.repo], repo) && (badge.team === null || isSameName(badge.team, team ?? ''));
}
