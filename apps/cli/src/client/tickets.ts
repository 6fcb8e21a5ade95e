import { isPattern, isRepoAllowed, ROUTES, type Ticket, type TicketPatch } from '@crowsnest/contracts';
import { uniqBy } from 'es-toolkit';
import { CliError, ExitCode } from '../output/cli-error';
import { ApiClient } from './api-client';

/** Takes repositories' names or URLs, patterns, and tickets' ids. A pattern matches the tickets that need the change. */
export async function findTickets(
  client: ApiClient,
  names: readonly string[],
  patch: TicketPatch = {},
): Promise<Ticket[]> {
  const status = patch.status === 'open' ? 'done' : 'open';
  const candidates = names.some(isPattern) ? await client.list(ROUTES.listTickets, { status }) : [];
  const found: Ticket[] = [];
  for (const name of names) {
    if (isPattern(name)) {
      const matches = candidates.filter(({ repo, mergedInto }) => !mergedInto && isRepoAllowed([name.trim()], repo));
      if (matches.length === 0) throw new CliError(ExitCode.failed, `No ${status} ticket matches ${name}.`);
      found.push(...matches);
    } else {
      found.push(
        name.includes('/')
          ? await findRepoTicket(client, name, patch)
          : await client.call(ROUTES.getTicket, { id: name }),
      );
    }
  }
  return uniqBy(found, ({ id }) => id);
}

/**
 * A name that has belonged to several repositories has several tickets. This picks the latest one that needs the
 * change.
 */
async function findRepoTicket(client: ApiClient, repo: string, { status = 'done' }: TicketPatch): Promise<Ticket> {
  const tickets = await client.list(ROUTES.listTickets, { repo });
  const ticket = tickets.find((candidate) => candidate.status !== status && !candidate.mergedInto) ?? tickets[0];
  if (!ticket) throw new CliError(ExitCode.failed, `${repo} has no ticket.`);
  return ticket;
}
