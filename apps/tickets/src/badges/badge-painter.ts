import { isRed, isRepoAllowed, isSameName, ApiError, type Badge } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { isPattern } from '../policy/rules';
import { RulesStore } from '../policy/rules.store';
import { ReposStore } from '../repos/repos.store';
import { RedListStore } from '../stats/red-list.store';
import { TicketsStore } from '../tickets/tickets.store';

interface Look {
  readonly message: string;
  readonly color: string;
}

const PASSING: Look = { message: 'passing', color: 'brightgreen' };
/** Counting reads every red ticket's entry, and anyone with the link can ask. */
const COUNT_LIFE_MS = 5_000;

@Injectable()
export class BadgePainter {
  private readonly counts = new LRUCache<string, Promise<number>>({ max: 1_000, ttl: COUNT_LIFE_MS });

  constructor(
    private readonly repos: ReposStore,
    private readonly tickets: TicketsStore,
    private readonly redList: RedListStore,
    private readonly rules: RulesStore,
  ) {}

  async paint(badge: Badge, repo: string = badge.repo): Promise<string> {
    const look = await (isPattern(repo) ? this.ofMany(badge) : this.ofOne(badge, repo));
    // Its tables of glyph widths are not worth loading at the start.
    const { makeBadge } = await import('badge-maker');
    return makeBadge({ label: 'ci', ...look });
  }

  private async ofOne(badge: Badge, name: string): Promise<Look> {
    const { team } = (await this.rules.current()).policyOf(name);
    if (!reaches(badge, name, team)) throw new ApiError('not-found', "This repository is beyond the badge's reach.");
    const repos = await this.repos.named(name);
    if ((await this.tickets.getMany(repos.map(({ id }) => id))).some(isRed))
      return { message: 'failing', color: 'red' };
    return repos.some(({ workflows }) => workflows.length > 0) ? PASSING : { message: 'no runs', color: 'lightgrey' };
  }

  private async ofMany(badge: Badge): Promise<Look> {
    let counting = this.counts.get(badge.id);
    if (!counting) this.counts.set(badge.id, (counting = this.countRed(badge)));
    const count = await counting.catch((error: unknown) => {
      this.counts.delete(badge.id);
      throw error;
    });
    return count === 0 ? PASSING : { message: `${count} failing`, color: 'red' };
  }

  private async countRed(badge: Badge): Promise<number> {
    let count = 0;
    for await (const { repo, team } of this.redList.longestFirst()) if (reaches(badge, repo, team)) count++;
    return count;
  }
}

function reaches(badge: Badge, repo: string, team: string | null): boolean {
  return isRepoAllowed([badge.repo], repo) && (badge.team === null || isSameName(badge.team, team ?? ''));
}
