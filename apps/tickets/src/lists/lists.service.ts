import { CursorCodec, LIMITS, NOBODY, type Page, type Ticket, type TicketPage } from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { mapValues, sumBy, uniq, uniqBy } from 'es-toolkit';
import * as z from 'zod';
import { CausesService } from '../causes/causes.service';
import { matchTickets, type Filters, type ResolvedQuery } from '../domain/lists/filters';
import { getNeededScopes, planList } from '../domain/lists/plan';
import { narrowToSection, SECTIONS, sortTickets, type Listed, type Order } from '../domain/lists/sorts';
import { ReposStore } from '../storage/repos.store';
import { TicketsStore } from '../storage/tickets.store';
import { CountsService } from './counts.service';
import { TicketFinder } from './ticket-finder';

/** The index of a section of the sort, and a sort key within that section. */
type Position = [section: number, key: string];

/** Yields the tickets that may belong to one section. */
type SectionReader = (filters: Filters, order: Order, after?: string) => AsyncIterable<Listed> | Iterable<Listed>;

const positionSchema = z.tuple([z.int().min(0), sortKeySchema]);
const CURSORS = mapValues(SECTIONS, (_, sort) => new CursorCodec<Position>(`tickets by ${sort}`, positionSchema));

@Injectable()
export class ListsService {
  constructor(
    private readonly clock: Clock,
    private readonly counts: CountsService,
    private readonly finder: TicketFinder,
    private readonly tickets: TicketsStore,
    private readonly repos: ReposStore,
    private readonly causes: CausesService,
  ) {}

  async list(query: ResolvedQuery): Promise<TicketPage> {
    const { repo, cause, limit, cursor } = query;
    if (cause && cause !== NOBODY) await this.causes.get(cause);
    if (repo) return this.listLoaded(query, await this.tickets.getMany(await this.repos.findIdsEverNamed(repo)));

    const ofTeams = query.anyTeam && (await this.readTeams(query, query.anyTeam));
    if (ofTeams) return this.listLoaded(query, ofTeams);

    const counters = await this.counts.load(getNeededScopes(query));
    const { list, size, matchCount, isExact } = planList(query, counters);
    if (!isExact && size <= LIMITS.ticketsReadPerList)
      return this.listLoaded(query, await this.finder.readAll(query, list));

    const { items, nextCursor } = await this.readPage(query, (filters, order, after) =>
      this.finder.scan(filters, planList(filters, counters), order, limit + 1, after),
    );
    // A filter that has no index can find all of its matches long before the end of the fleet.
    const hasAll = isExact && cursor === undefined && items.length < limit && items.length >= matchCount;
    return { items, nextCursor: hasAll ? null : nextCursor, total: isExact ? matchCount : null };
  }

  /** Returns nothing if the teams have too many tickets to read at once. */
  private async readTeams(query: ResolvedQuery, teams: readonly string[]): Promise<Ticket[] | undefined> {
    const byTeam = teams.map((team) => ({ ...query, team }));
    const counters = await this.counts.load(uniq(byTeam.flatMap(getNeededScopes)));
    const plans = uniqBy(
      byTeam.map((filters) => planList(filters, counters)),
      ({ list }) => list,
    );
    if (sumBy(plans, ({ size }) => size) > LIMITS.ticketsReadPerList) return undefined;
    const lists = await Promise.all(plans.map(({ list }) => this.finder.readAll(query, list)));
    return uniqBy(lists.flat(), ({ id }) => id);
  }

  private async listLoaded(query: ResolvedQuery, candidates: readonly Ticket[]): Promise<TicketPage> {
    const matches = candidates.filter(matchTickets(query, this.clock.now().toISOString()));
    const page = await this.readPage(query, (_, order, after) => sortTickets(matches, order, after), Infinity);
    return { ...page, total: matches.length };
  }

  /** If `maxReads` tickets give too few matches, the page is short, and its cursor leads to the rest. */
  private async readPage(
    query: ResolvedQuery,
    read: SectionReader,
    maxReads: number = LIMITS.ticketsReadPerList,
  ): Promise<Page<Ticket>> {
    const { sort = 'latestFailure', limit, cursor } = query;
    const cursors = CURSORS[sort];
    const now = this.clock.now().toISOString();
    const [firstSection = 0, after] = cursors.decode(cursor) ?? [];

    // Keyed by id, because a lagging index can show a ticket under two states.
    const found = new Map<string, Ticket>();
    let readCount = 0;
    let last: Position | undefined;
    for (const [index, section] of SECTIONS[sort].entries()) {
      const filters = index >= firstSection ? narrowToSection(query, section) : undefined;
      if (!filters) continue;
      const matches = matchTickets(filters, now);
      for await (const { key, ticket } of read(filters, section.order, index === firstSection ? after : undefined)) {
        const isNew = !found.has(ticket.id) && matches(ticket);
        if (last && ((isNew && found.size === limit) || readCount++ >= maxReads)) {
          return { items: [...found.values()], nextCursor: cursors.encode(last) };
        }
        if (isNew) found.set(ticket.id, ticket);
        last = [index, key];
      }
    }
    return { items: [...found.values()], nextCursor: null };
  }
}
