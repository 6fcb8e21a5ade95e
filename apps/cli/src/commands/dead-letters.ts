import { ROUTES, type DeadLetter, type Route } from '@crowsnest/contracts';
import type { Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { CliError, ExitCode } from '../output/cli-error';
import { excerpt, formatAge, printList, printResult, type Columns, type JsonOption } from '../output/print';
import { parsePositiveInteger } from './options';

const COLUMNS: Columns<DeadLetter> = {
  ID: ({ id }) => id,
  REJECTED: ({ rejectedAt }) => formatAge(rejectedAt),
  TOPIC: ({ topic }) => topic,
  CONSUMER: ({ consumer }) => consumer,
  REASON: ({ reason }) => excerpt(reason, 80),
};

export function addDeadLetterCommands(program: Command): void {
  const command = program
    .command('dead-letters')
    .description('list, show, replay and drop records that could not be handled (admin)');
  command
    .command('list', { isDefault: true })
    .description('list them, newest first')
    .option('--limit <count>', 'at most this many', parsePositiveInteger)
    .option('--json', 'print a JSON array')
    .action(async (options: JsonOption & { limit?: number }) =>
      printList(
        options,
        await new ApiClient().list(ROUTES.listDeadLetters, {}, options.limit),
        COLUMNS,
        'No dead letters.',
      ),
    );
  command
    .command('show')
    .description('show one, with its record')
    .argument('<id>')
    .option('--json', 'print JSON')
    .action(async (id: string, options: JsonOption) => {
      const letter = await new ApiClient().call(ROUTES.getDeadLetter, { id });
      printResult(options, letter, describe(letter));
    });
  for (const [name, description, route, done] of [
    ['replay', 'send them to their consumer again, oldest first', ROUTES.replayDeadLetter, 'Replayed'],
    ['drop', 'delete them', ROUTES.dropDeadLetter, 'Dropped'],
  ] as const) {
    command
      .command(name)
      .description(description)
      .argument('[ids...]')
      .option('--all', 'all dead letters')
      .action((ids: string[], { all = false }: { all?: boolean }) => applyToEach(route, done, ids, all));
  }
}

/** A failure for one dead letter does not stop the others. */
async function applyToEach(route: Route, done: string, given: readonly string[], isAll: boolean): Promise<void> {
  if (isAll === given.length > 0) throw new CliError(ExitCode.usage, 'Give either ids or --all.');
  const client = new ApiClient();
  const ids = isAll ? (await client.list(ROUTES.listDeadLetters)).map(({ id }) => id).reverse() : given;
  const errors: string[] = [];
  for (const id of ids) {
    await client.call(route, { id }).catch((error: unknown) => {
      if (!(error instanceof CliError) || error.exitCode !== ExitCode.failed) throw error;
      errors.push(`${id}: ${error.message}`);
    });
  }
  console.log(`${done} ${ids.length - errors.length}.`);
  if (errors.length > 0) throw new CliError(ExitCode.failed, errors.join('\n'));
}

function describe({
  reason,
  consumer,
  topic,
  partition,
  offset,
  rejectedAt,
  key,
  value,
  valueEncoding,
  truncated,
}: DeadLetter): string[] {
  return [
    `Reason    ${reason}`,
    `Rejected  ${rejectedAt}, by ${consumer}`,
    `From      ${topic}, partition ${partition}, offset ${offset}`,
    `Key       ${key ?? 'none'}`,
    `Value${valueEncoding === 'base64' ? ', in base64' : ''}${truncated ? ', cut to fit' : ''}:`,
    ...(value ?? 'null').split(/\r?\n/),
  ];
}
