import {
  countRepos,
  describeProgress,
  ROUTES,
  TICKET_STATUSES,
  type Cause,
  type CauseRepo,
  type CauseTicketsPatch,
} from '@crowsnest/contracts';
import { Option, type Command } from 'commander';
import { mapValues } from 'es-toolkit';
import { ApiClient, withId } from '../client/api-client';
import { findCauseId, toShortId } from '../client/causes';
import { formatExcerpt } from '../output/format-explanation';
import {
  excerpt,
  formatAge,
  formatCount,
  printList,
  printResult,
  type Columns,
  type JsonOption,
} from '../output/print';
import { parsePositiveInteger } from './options';
import { addRerunOptions, rerun, type RerunOptions } from './reruns';
import { editTickets, parseSnoozeEnd, TICKETS } from './ticket-edits';

const CAUSE = ['<cause>', 'its id, or a part of its title'] as const;

const COLUMNS: Columns<Cause> = {
  ID: ({ id }) => toShortId(id),
  STATUS: ({ status }) => status,
  REPOSITORIES: ({ repoCount }) => repoCount,
  RED: ({ redCount }) => redCount,
  RECOVERED: ({ recoveredCount }) => recoveredCount,
  SINCE: ({ firstFailure }) => formatAge(firstFailure.at),
  OWNER: ({ assignee, teams }) => (assignee ? `@${assignee}` : excerpt(teams.join(', '), 30) || null),
  TITLE: ({ title }) => excerpt(title, 100),
};

const REPO_COLUMNS: Columns<CauseRepo> = {
  REPOSITORY: ({ repo }) => repo,
  STATUS: ({ status }) => status,
  TEAM: ({ team }) => team,
  FAILED: ({ failedAt }) => formatAge(failedAt),
};

export function addCauseCommands(program: Command): void {
  program
    .command('causes')
    .description('list the causes that several repositories fail for')
    .addOption(new Option('--status <status>').choices([...TICKET_STATUSES, 'all']).default('open'))
    .option('--limit <count>', 'at most this many', parsePositiveInteger)
    .option('--json', 'print a JSON array')
    .action(async ({ status, limit, json }: JsonOption & { status: string; limit?: number }) => {
      const causes = await new ApiClient().list(
        ROUTES.listCauses,
        { status: status === 'all' ? undefined : status },
        limit,
      );
      printList({ json }, causes, COLUMNS, status === 'all' ? 'No causes.' : `No ${status} causes.`);
    });

  const cause = program.command('cause').description('show and change one cause and its tickets');
  cause
    .command('show')
    .description('show a cause, an example of its error, and its repositories')
    .argument(...CAUSE)
    .option('--json', 'print JSON')
    .action(show);
  cause
    .command('set')
    .description('rename or assign a cause, or write its note; "" removes a field')
    .argument(...CAUSE)
    .option('--title <title>')
    .option('--note <text>')
    .option('--assignee <login>', 'a login, @me or @none')
    .option('--json', 'print JSON')
    .action(async (input: string, { json, ...fields }: JsonOption & Record<string, string>) => {
      const client = new ApiClient();
      const body = mapValues(fields, (value) => value || null);
      const updated = await client.call(ROUTES.updateCause, { id: await findCauseId(client, input), body });
      printResult({ json }, updated, describe(updated));
    });
  cause
    .command('add')
    .description('put red tickets in a cause')
    .argument(...CAUSE)
    .argument(...TICKETS)
    .option('--json', 'print JSON')
    .action(async (input: string, tickets: string[], options: JsonOption) =>
      editTickets(
        tickets,
        { causeId: await findCauseId(new ApiClient(), input) },
        ({ repo }) => `${repo} is in the cause.`,
        options,
      ),
    );
  cause
    .command('remove')
    .description('take tickets out of their causes')
    .argument(...TICKETS)
    .option('--json', 'print JSON')
    .action((tickets: string[], options: JsonOption) =>
      editTickets(tickets, { causeId: null }, ({ repo }) => `${repo} is not red for any cause.`, options),
    );
  cause
    .command('resolve')
    .description("resolve a cause's open tickets")
    .argument(...CAUSE)
    .option('--json', 'print JSON')
    .action((input: string, options: JsonOption) => editAll(input, { status: 'done' }, 'Resolved', options));
  cause
    .command('snooze')
    .description("silence a cause's open tickets for a while")
    .argument(...CAUSE)
    .option('--until <time>', 'a time, a duration such as 4h, or now', '1d')
    .option('--json', 'print JSON')
    .action((input: string, options: JsonOption & { until: string }) => {
      const snoozedUntil = parseSnoozeEnd(options.until);
      return editAll(input, { snoozedUntil }, snoozedUntil ? 'Snoozed' : 'Ended the snooze of', options);
    });
  addRerunOptions(
    cause
      .command('rerun')
      .description("re-run the failed jobs of a cause's red repositories")
      .argument(...CAUSE),
  ).action(async (input: string, options: RerunOptions) => {
    const client = new ApiClient();
    await rerun(
      client,
      { request: ROUTES.rerunCause, list: ROUTES.listCauseReruns },
      await findCauseId(client, input),
      options,
    );
  });
}

async function show(input: string, options: JsonOption): Promise<void> {
  const client = new ApiClient();
  const id = await findCauseId(client, input);
  const cause = await client.call(ROUTES.getCause, { id });
  const repos = await client.list(withId(ROUTES.listCauseRepos, id));
  const { repo, headline } = cause.firstFailure;
  const example = [`The first failure, in ${repo}: ${headline ?? 'no diagnosis'}`, ...formatExcerpt(cause)];
  printResult(options, { ...cause, repos }, [...describe(cause), '', ...example, '']);
  if (!options.json) printList(options, repos, REPO_COLUMNS, 'No repository is left in it.');
}

function describe(cause: Cause): string[] {
  const { title, status, repoCount, firstFailure, teams, assignee, note } = cause;
  return [
    `${title} (${status})`,
    `${countRepos(repoCount)} since ${firstFailure.at}: ${describeProgress(cause)}`,
    ...(teams.length > 0 ? [`Teams: ${teams.join(', ')}`] : []),
    ...(assignee ? [`Assignee: ${assignee}`] : []),
    ...(note ? `Note: ${note}`.split(/\r?\n/) : []),
  ];
}

async function editAll(input: string, body: CauseTicketsPatch, verb: string, options: JsonOption): Promise<void> {
  const client = new ApiClient();
  const result = await client.call(ROUTES.updateCauseTickets, { id: await findCauseId(client, input), body });
  printResult(options, result, [
    `${verb} ${formatCount(result.changedCount, 'ticket')}.`,
    ...result.skipped.map(({ repo }) => `${repo} was left alone, because it is also red for another reason.`),
  ]);
}
