import { getPriority, isRed, PRIORITIES, type Ticket, type TicketSort } from '@crowsnest/contracts';
import { padNumber, ticketKeys } from '@crowsnest/entities';
import type { Filters } from './filters';

/** The orders in which an index holds tickets. */
export type Order = 'latestFailure' | 'failures' | 'redSince';

/** A sort is made of sections, each of which has the tickets that pass some filters, in one order. */
export interface Section {
  readonly where: Pick<Filters, 'priority' | 'red'>;
  readonly order: Order;
}

export const SECTIONS: Readonly<Record<TicketSort, readonly Section[]>> = {
  latestFailure: [{ where: {}, order: 'latestFailure' }],
  failures: [{ where: {}, order: 'failures' }],
  priority: PRIORITIES.map((priority) => ({ where: { priority }, order: 'latestFailure' })),
  timeRed: [
    { where: { red: true }, order: 'redSince' },
    { where: { red: false }, order: 'latestFailure' },
  ],
};

/** A ticket with its place in some order. */
export interface Listed {
  readonly key: string;
  readonly ticket: Ticket;
}

export function getSortKey(ticket: Ticket, order: Order): string {
  if (order === 'latestFailure') return ticketKeys.listOrder(ticket);
  return order === 'failures'
    ? `${padNumber(ticket.occurrenceCount)}#${ticketKeys.listOrder(ticket)}`
    : ticketKeys.red(ticket.id, ticket.redSince ?? '').SK;
}

/** Returns the tickets that come after the sort key `after`. */
export function sortTickets(tickets: readonly Ticket[], order: Order, after?: string): Listed[] {
  const comesAfter = (a: string, b: string): boolean => (order === 'redSince' ? a > b : a < b);
  return tickets
    .map((ticket) => ({ key: getSortKey(ticket, order), ticket }))
    .filter(({ key }) => after === undefined || comesAfter(key, after))
    .sort((a, b) => (comesAfter(a.key, b.key) ? 1 : -1));
}

/** Returns nothing if the filters rule the section out. */
export function narrowToSection(filters: Filters, { where }: Section): Filters | undefined {
  const { priority = where.priority, red = where.red } = filters;
  return priority === (where.priority ?? priority) && red === (where.red ?? red)
    ? { ...filters, priority, red }
    : undefined;
}

export function sortAll(tickets: readonly Ticket[], sort: TicketSort): Ticket[] {
  return SECTIONS[sort].flatMap(({ where: { priority, red }, order }) => {
    const inSection = tickets.filter(
      (ticket) => getPriority(ticket) === (priority ?? getPriority(ticket)) && isRed(ticket) === (red ?? isRed(ticket)),
    );
    return sortTickets(inSection, order).map(({ ticket }) => ticket);
  });
}
