import { ApiError, isPattern, isRed, isRepoAllowed, isSameName, type Badge } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { planKeyPrefixes } from '../domain/lists/name-prefixes';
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

/** A pattern's status is cached because counting reads an item for every red ticket, and anyone with the link can ask. */
const STATUS_TTL_MS = 5_000;

@Injectable()
export class BadgeRenderer {
  private readonly patternStatuses = new LRUCache<string, Promise<BadgeStatus>>({ max: 1_000, ttl: STATUS_TTL_MS });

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

  private getPatternStatus(badge: Badge): Promise<BadgeStatus> {
    let status = this.patternStatuses.get(badge.id);
    if (!status) this.patternStatuses.set(badge.id, (status = this.loadPatternStatus(badge)));
    return status.catch((error: unknown) => {
      this.patternStatuses.delete(badge.id);
      throw error;
    });
  }

  private async loadPatternStatus(badge: Badge): Promise<BadgeStatus> {
    const count = await this.countRed(badge);
    if (count > 0) return { ...FAILING, message: `${count} failing` };
    return (await this.coversAnyRepo(badge)) ? PASSING : NO_RUNS;
  }

  private async coversAnyRepo(badge: Badge): Promise<boolean> {
    const rules = await this.rules.getCurrent();
    const scopes = badge.team === null ? [badge.repo] : rules.getTeamScopes(badge.team);
    for await (const { fingerprint } of this.repos.scanListings(planKeyPrefixes(badge.repo, scopes)))
      if (covers(badge, fingerprint, rules.getPolicy(fingerprint).team)) return true;
    return false;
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
