import { ROUTES, TICKET_STATUSES, type Ticket, type TicketStatus } from '@crowsnest/contracts';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { ago, excerpt, printList, printResult, type Columns, type JsonOption } from '../client/output';
import { EXIT, Failure } from '../failure';

interface ListOptions extends JsonOption {
  readonly status: TicketStatus | 'all';
  readonly repo?: string;
  readonly owner?: string;
  readonly limit?: number;
}

const COLUMNS: Columns<Ticket> = {
  REPOSITORY: (ticket) => ticket.repo,
  STATUS: (ticket) => ticket.status,
  FAILURES: (ticket) => ticket.occurrenceCount,
  'LAST SEEN': (ticket) => ago(ticket.lastSeenAt),
  WORKFLOW: (ticket) => excerpt(ticket.workflowName, 24),
  MESSAGE: (ticket) => excerpt(ticket.message, 50),
};

export function addTicketCommands(program: Command): void {
  program
    .command('tickets')
    .description('list tickets, latest failure first')
    .addOption(new Option('--status <status>').choices([...TICKET_STATUSES, 'all']).default('open'))
    .option('--repo <name>', 'one repository')
    .option('--owner <name>', 'one user or organization')
    .option('--limit <count>', 'at most this many', positiveNumber)
    .option('--json', 'print a JSON array')
    .action(list);

  for (const [name, status] of [
    ['resolve', 'done'],
    ['reopen', 'open'],
  ] as const) {
    program
      .command(name)
      .description(`${name} a ticket`)
      .argument('<ticket>', "a repository's name or URL, or a ticket's id")
      .option('--json', 'print the ticket as JSON')
      .action((ticket: string, options: JsonOption) => setStatus(ticket, status, options));
  }
}

export function positiveNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

async function list({ status, repo, owner, limit, json }: ListOptions): Promise<void> {
  const query = { status: status === 'all' ? undefined : status, repo, owner };
  const tickets = await new ApiClient().list(ROUTES.listTickets, query, limit);
  printList({ json }, tickets, COLUMNS, status === 'all' ? 'No tickets.' : `No ${status} tickets.`);
}

async function setStatus(repoOrId: string, status: TicketStatus, options: JsonOption): Promise<void> {
  const client = new ApiClient();
  const before = repoOrId.includes('/')
    ? await ticketOf(client, repoOrId, status)
    : await client.call(ROUTES.getTicket, { id: repoOrId });
  const ticket = await client.call(ROUTES.updateTicket, { id: before.id, body: { status } });
  const verb = status === 'done' ? 'Resolved' : 'Reopened';
  printResult(options, ticket, [
    before.status === status ? `${ticket.repo} is already ${status}.` : `${verb} ${ticket.repo}.`,
  ]);
}

/** A name that has passed between repositories has several tickets; the latest that needs the change is meant. */
async function ticketOf(client: ApiClient, repo: string, status: TicketStatus): Promise<Ticket> {
  const tickets = await client.list(ROUTES.listTickets, { repo });
  const ticket = tickets.find((candidate) => candidate.status !== status && !candidate.mergedInto) ?? tickets[0];
  if (!ticket) throw new Failure(EXIT.refused, `${repo} has no ticket.`);
  return ticket;
}
