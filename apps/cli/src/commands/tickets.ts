import {
  CATEGORIES,
  DEFAULT_PRIORITY,
  getPriority,
  getRedFailure,
  isExplainedByCauses,
  isFlaky,
  isPattern,
  isRed,
  isRepoAllowed,
  isSnoozed,
  isStartUnknown,
  NOBODY,
  PRIORITIES,
  ROUTES,
  TICKET_STATUSES,
  type Ticket,
  type TicketStatus,
} from '@crowsnest/contracts';
import { Option, type Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { findCauseId } from '../client/causes';
import { ExitCode } from '../output/cli-error';
import { excerpt, formatAge, printList, type Columns, type JsonOption } from '../output/print';
import { parsePositiveInteger } from './options';

interface ListOptions extends JsonOption {
  readonly status: TicketStatus | 'all';
  readonly repo?: string;
  readonly owner?: string;
  readonly team?: string;
  readonly assignee?: string;
  readonly source?: string;
  readonly snoozed?: boolean;
  readonly red?: boolean;
  readonly flaky?: boolean;
  readonly cause?: string;
  readonly category?: string;
  readonly priority?: string;
  readonly search?: string;
  readonly sort?: string;
  readonly limit?: number;
  readonly check?: boolean;
}

const COLUMNS: Columns<Ticket> = {
  REPOSITORY: (ticket) => ticket.repo,
  STATUS: formatStatus,
  FAILURES: (ticket) => ticket.occurrenceCount,
  'LAST SEEN': (ticket) => formatAge(ticket.lastSeenAt),
  'RED SINCE': (ticket) =>
    ticket.redSince && `${isStartUnknown(ticket) ? 'at least ' : ''}${formatAge(ticket.redSince)}`,
  WORKFLOW: ({ redWorkflows, workflowName }) =>
    excerpt(
      redWorkflows
        .map((red) => red.workflowName)
        .filter(Boolean)
        .join(', ') || workflowName,
      30,
    ),
  OWNER: ({ assignee, team }) => (assignee ? `@${assignee}` : excerpt(team, 20)),
  MESSAGE: (ticket) => {
    const { redWorkflows, message } = ticket;
    const { diagnosis } = getRedFailure(ticket);
    const reasons = [redWorkflows.find(({ note }) => note)?.note, diagnosis?.headline].filter(Boolean);
    return reasons.length > 0 ? excerpt(reasons.join(': '), 120) : excerpt(message, 50);
  },
};

export function addTicketCommands(program: Command): void {
  program
    .command('tickets')
    .description('list tickets, by default latest failure first')
    .addOption(new Option('--status <status>').choices([...TICKET_STATUSES, 'all']).default('open'))
    .option('--repo <name>', 'one repository, or a pattern such as "acme/web-*"')
    .option('--owner <name>', 'one user or organization')
    .option('--team <name>', 'one team')
    .option('--assignee <login>', 'a login, @me or @none')
    .option('--source <name>', 'one CI system')
    .option('--snoozed', 'only snoozed ones')
    .option('--no-snoozed', 'leave out snoozed ones')
    .option('--red', 'only those with a red workflow')
    .option('--no-red', 'only those without one')
    .option('--flaky', 'only those with a flaky red workflow')
    .option('--no-flaky', 'leave out flaky ones')
    .option('--cause <cause>', "a cause's id or a part of its title, or @none for what no cause explains")
    .option('--category <category>', CATEGORIES.join(', '))
    .option('--priority <priority>', PRIORITIES.join(', '))
    .option('--search <words>', "in the repository's name, a workflow's, the message or the headline")
    .option('--sort <order>', 'latest-failure, priority, time-red or failures')
    .option('--limit <count>', 'at most this many', parsePositiveInteger)
    .addOption(
      new Option(
        '--check',
        'list the open ones with a red workflow, and exit 1 if there are any; see also `gate`',
      ).conflicts(['status', 'red']),
    )
    .option('--json', 'print a JSON array')
    .action(list);
}

async function list({
  status,
  repo,
  snoozed,
  red,
  flaky,
  cause,
  limit,
  check,
  json,
  ...filters
}: ListOptions): Promise<void> {
  const client = new ApiClient();
  const pattern = repo && isPattern(repo) ? [repo.trim()] : undefined;
  const query = {
    ...filters,
    status: status === 'all' ? undefined : status,
    repo: pattern ? undefined : repo,
    snoozed: snoozed?.toString(),
    red: (check ?? red)?.toString(),
    flaky: flaky?.toString(),
    cause: cause === undefined || cause === NOBODY ? cause : await findCauseId(client, cause),
  };
  const listed = await client.list(ROUTES.listTickets, query, pattern ? undefined : limit);
  const tickets = listed.filter((ticket) => isRepoAllowed(pattern, ticket.repo)).slice(0, limit);
  printList(
    { json },
    tickets,
    COLUMNS,
    check ? 'Nothing is red.' : status === 'all' ? 'No tickets.' : `No ${status} tickets.`,
  );
  if (check && tickets.length > 0) process.exitCode = ExitCode.failed;
}

function formatStatus(ticket: Ticket): string {
  if (ticket.status === 'done') return 'done';
  const priority = getPriority(ticket);
  return [
    'open',
    priority !== DEFAULT_PRIORITY && priority,
    !isRed(ticket) && 'passing',
    isFlaky(ticket) && 'flaky',
    isExplainedByCauses(ticket) && 'in a cause',
    isSnoozed(ticket, new Date().toISOString()) && 'snoozed',
  ]
    .filter(Boolean)
    .join(', ');
}
