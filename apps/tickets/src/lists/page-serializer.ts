import type { Ticket, TicketPage } from '@crowsnest/contracts';

const COMMA = Buffer.from(',');

/** The store returns the same object for as long as a listed ticket is unchanged. */
const serialized = new WeakMap<Ticket, Buffer>();

/** Returns the page as JSON. Serializing each ticket again would take a third of a list's time. */
export function serializePage({ items, ...fields }: TicketPage): Buffer {
  const tickets = items.flatMap((ticket) => [COMMA, serializeTicket(ticket)]).slice(1);
  return Buffer.concat([Buffer.from('{"items":['), ...tickets, Buffer.from(`],${JSON.stringify(fields).slice(1)}`)]);
}

function serializeTicket(ticket: Ticket): Buffer {
  let json = serialized.get(ticket);
  if (!json) serialized.set(ticket, (json = Buffer.from(JSON.stringify(ticket))));
  return json;
}
