import type { Ticket } from '@crowsnest/contracts';
import type { Api } from '@crowsnest/testing';
import pMap from 'p-map';
import { cycle, expectEqual } from './load';

/** What each repository's ticket should count. */
export class ExpectedCounts {
  private readonly nextTicket: () => Ticket;

  private constructor(
    private readonly api: Api,
    private readonly tickets: readonly Ticket[],
  ) {
    this.nextTicket = cycle(tickets);
  }

  static async read(api: Api, repos: readonly string[]): Promise<ExpectedCounts> {
    return new ExpectedCounts(api, await getTickets(api, repos));
  }

  /** Returns the next repository's ticket as it will be after one more failure, which the caller must send. */
  failNext(): Ticket {
    const ticket = this.nextTicket();
    ticket.occurrenceCount++;
    return ticket;
  }

  async check(): Promise<void> {
    const stored = await getTickets(
      this.api,
      this.tickets.map(({ repo }) => repo),
    );
    for (const [index, { repo, occurrenceCount }] of this.tickets.entries())
      expectEqual(`The failures of ${repo}`, stored[index]?.occurrenceCount ?? 0, occurrenceCount);
  }
}

export function getTickets(api: Api, repos: readonly string[]): Promise<Ticket[]> {
  return pMap(repos, (repo) => api.waitForTicket(repo), { concurrency: 16 });
}
