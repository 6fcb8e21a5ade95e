import { isSameName, type Stats, type StatsQuery } from '@crowsnest/contracts';
import type { RedTicket, Tallies } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { addMilliseconds, DAY_MS, secondsBetween } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { MAX_LISTED, summarizeDays } from '../domain/statistics/summary';
import { sumTallies } from '../domain/statistics/tally';
import { RedTicketsStore, toRedTicket } from '../storage/red-tickets.store';
import { ReposStore } from '../storage/repos.store';
import { TalliesStore } from '../storage/tallies.store';
import { TicketsStore } from '../storage/tickets.store';
import { StatsRollUpJob } from './stats-roll-up.job';

interface StatsData {
  readonly tallies: Tallies;
  readonly red: RedTicket[];
}

@Injectable()
export class StatsService {
  constructor(
    private readonly clock: Clock,
    private readonly tallies: TalliesStore,
    private readonly redTickets: RedTicketsStore,
    private readonly repos: ReposStore,
    private readonly tickets: TicketsStore,
    private readonly rollUpJob: StatsRollUpJob,
  ) {}

  async get({ days, repo, team }: StatsQuery): Promise<Stats> {
    const now = this.clock.now().toISOString();
    const dates = Array.from({ length: days }, (_, index) =>
      addMilliseconds(now, (index + 1 - days) * DAY_MS).slice(0, 10),
    );
    const [fromDate = now] = dates;
    const { tallies, red } = await (repo ? this.loadRepo(repo, fromDate) : this.loadTeam(team, fromDate));
    return {
      days,
      repo: repo ?? null,
      team: team ?? null,
      ...summarizeDays(dates, tallies),
      longestRed: red.map((entry) => ({ ...entry, seconds: secondsBetween(entry.redSince, now) })),
    };
  }

  private async loadRepo(name: string, fromDate: string): Promise<StatsData> {
    const repos = await this.repos.findByName(name);
    const tallies = await Promise.all(repos.map((repo) => this.tallies.getForRepo(repo, fromDate)));
    const tickets = await this.tickets.getMany(repos.map(({ id }) => id));
    return {
      tallies: sumTallies(tallies),
      red: tickets.flatMap((ticket) => (ticket.redSince ? toRedTicket(ticket, ticket.redSince) : [])),
    };
  }

  private async loadTeam(team: string | undefined, fromDate: string): Promise<StatsData> {
    await this.rollUpJob.run();
    const red: RedTicket[] = [];
    for await (const { value: entry } of this.redTickets.scanLongestFirst(team ? undefined : MAX_LISTED)) {
      if ((!team || isSameName(entry.team ?? '', team)) && red.push(entry) === MAX_LISTED) break;
    }
    return { tallies: await this.tallies.getForTeam(team, fromDate), red };
  }
}
