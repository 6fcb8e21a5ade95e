import { isPattern, LIMITS, ME, parseDuration, ROUTES, type Ticket, type TicketPatch } from '@crowsnest/contracts';
import type { Command } from 'commander';
import { chunk } from 'es-toolkit';
import { ApiClient } from '../client/api-client';
import { findTickets } from '../client/tickets';
import { CliError, ExitCode } from '../output/cli-error';
import { printResult, type JsonOption } from '../output/print';

export const TICKETS = [
  '<tickets...>',
  `repositories' names or URLs, patterns such as "acme/web-*", or tickets' ids`,
] as const;
const JSON_OPTION = ['--json', 'print the ticket as JSON, or an array for several'] as const;

type Describe = (after: Ticket, before: Ticket) => string;

export function addTicketEditCommands(program: Command): void {
  for (const [name, status, verb] of [
    ['resolve', 'done', 'Resolved'],
    ['reopen', 'open', 'Reopened'],
  ] as const) {
    const describe: Describe = ({ repo }, before) =>
      before.status === status ? `${repo} is already ${status}.` : `${verb} ${repo}.`;
    program
      .command(name)
      .description(`${name} tickets`)
      .argument(...TICKETS)
      .option(...JSON_OPTION)
      .action((tickets: string[], options: JsonOption) => editTickets(tickets, { status }, describe, options));
  }
  program
    .command('assign')
    .description('assign tickets')
    .argument(...TICKETS)
    .option('--to <login>', 'a login, or @none', ME)
    .option(...JSON_OPTION)
    .action((tickets: string[], options: JsonOption & { to: string }) =>
      editTickets(
        tickets,
        { assignee: options.to },
        ({ repo, assignee }) => `${repo} is assigned to ${assignee ?? 'nobody'}.`,
        options,
      ),
    );
  program
    .command('snooze')
    .description('silence tickets for a while')
    .argument(...TICKETS)
    .option('--until <time>', 'a time, a duration such as 4h, or now', '1d')
    .option(...JSON_OPTION)
    .action((tickets: string[], options: JsonOption & { until: string }) => {
      const describe: Describe = ({ repo, snoozedUntil }) =>
        `${repo} is ${snoozedUntil ? `snoozed until ${snoozedUntil}` : 'not snoozed'}.`;
      return editTickets(tickets, { snoozedUntil: parseSnoozeEnd(options.until) }, describe, options);
    });
}

export function parseSnoozeEnd(input: string): string | null {
  if (input.toLowerCase() === 'now') return null;
  const seconds = parseDuration(input);
  return (seconds !== undefined && new Date(Date.now() + 1000 * seconds).toJSON()) || input;
}

/** Every ticket is found first, so that one wrong name changes nothing. */
export async function editTickets(
  names: readonly string[],
  patch: TicketPatch,
  describe: Describe,
  options: JsonOption,
): Promise<void> {
  const client = new ApiClient();
  const before = new Map((await findTickets(client, names, patch)).map((ticket) => [ticket.id, ticket]));
  const edited: Ticket[] = [];
  const errors: string[] = [];
  for (const ids of chunk([...before.keys()], LIMITS.pageItems)) {
    const { items, refused } = await client.call(ROUTES.updateTickets, { body: { ids, ...patch } });
    edited.push(...items);
    errors.push(...refused.map(({ id, reason }) => `${before.get(id)?.repo}: ${reason}`));
  }
  const lines = edited.map((ticket) => describe(ticket, before.get(ticket.id) ?? ticket));
  if (edited.length > 0) printResult(options, names.length === 1 && !names.some(isPattern) ? edited[0] : edited, lines);
  if (errors.length > 0) throw new CliError(ExitCode.failed, errors.join('\n'));
}
