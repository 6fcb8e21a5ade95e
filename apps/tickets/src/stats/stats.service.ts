import { isSameName, type Stats, type StatsQuery } from '@crowsnest/contracts';
import { DAY_MS, GroupCommit, addMilliseconds, secondsBetween } from '@crowsnest/utils';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { ReposStore } from '../repos/repos.store';
import { TicketsStore } from '../tickets/tickets.store';
import { figuresOver, MAX_LISTED } from './figures';
import { RedListStore, type RedEntry } from './red-list.store';
import { TalliesStore } from './tallies.store';
import { addTallies, type Tallies } from './tally';

const FOLD_EVERY_MS = 10_000;
/** Bounds what one request does, and how long a stop waits. */
const MAX_FOLDS = 100;

@Injectable()
export class StatsService extends BackgroundJob {
  private readonly folding = new GroupCommit<void>(() => this.fold());

  constructor(
    private readonly context: ServiceContext,
    private readonly tallies: TalliesStore,
    private readonly redList: RedListStore,
    private readonly repos: ReposStore,
    private readonly tickets: TicketsStore,
  ) {
    super(context.logger, FOLD_EVERY_MS, 'Cannot roll up the figures yet');
  }

  run(): Promise<void> {
    return this.folding.add();
  }

  async get({ days, repo, team }: StatsQuery): Promise<Stats> {
    const now = this.context.now().toISOString();
    const dates = Array.from({ length: days }, (_, index) =>
      addMilliseconds(now, (index + 1 - days) * DAY_MS).slice(0, 10),
    );
    const [fromDate = now] = dates;
    const { tallies, red } = await (repo ? this.ofRepo(repo, fromDate) : this.ofTeam(team, fromDate));
    return {
      days,
      repo: repo ?? null,
      team: team ?? null,
      ...figuresOver(dates, tallies),
      longestRed: red.map((entry) => ({ ...entry, seconds: secondsBetween(entry.redSince, now) })),
    };
  }

  private async ofRepo(name: string, fromDate: string): Promise<{ tallies: Tallies; red: RedEntry[] }> {
    const repos = await this.repos.named(name);
    const tallies = await Promise.all(repos.map((repo) => this.tallies.ofRepo(repo, fromDate)));
    const tickets = await this.tickets.getMany(repos.map(({ id }) => id));
    return {
      tallies: tallies.reduce(addTallies, {}),
      red: tickets.flatMap(({ id, repo, team, redSince }) => (redSince ? { ticketId: id, repo, team, redSince } : [])),
    };
  }

  private async ofTeam(team: string | undefined, fromDate: string): Promise<{ tallies: Tallies; red: RedEntry[] }> {
    await this.run();
    const red: RedEntry[] = [];
    for await (const entry of this.redList.longestFirst(team ? undefined : MAX_LISTED)) {
      if ((!team || isSameName(entry.team ?? '', team)) && red.push(entry) === MAX_LISTED) break;
    }
    return { tallies: await this.tallies.ofTeam(team, fromDate), red };
  }

  private async fold(): Promise<void> {
    for (let folds = 1; await this.tallies.fold(); folds++) if (folds === MAX_FOLDS) return this.wake();
  }
}
