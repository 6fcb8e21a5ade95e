import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { ROUTES } from '@crowsnest/contracts';
import { errorMessage } from '@crowsnest/utils';
import type { Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { withCiFields, type EventFields } from '../client/ci-environment';
import { CliError, ExitCode } from '../output/cli-error';
import { printResult, type JsonOption } from '../output/print';

interface ReportOptions extends JsonOption, EventFields {
  readonly workflow?: string;
  readonly file?: string;
  readonly idempotencyKey?: string;
}

export function addReportCommand(program: Command): void {
  program
    .command('report')
    .description('report a finished run; GitHub Actions and GitLab CI fill in the rest')
    .argument('[repo]', 'owner/name or a URL; inside CI it may be left out')
    .argument('[status]', 'failure or success')
    .option('-m, --message <text>', 'what went wrong')
    .option('--workflow <name>', "the workflow's name")
    .option('--source <name>', 'the CI system')
    .option('--run-id <id>', 'a run counts once, however often it is reported')
    .option('--run-attempt <number>')
    .option('--run-number <number>')
    .option('--run-url <url>')
    .option('--branch <name>')
    .option('--commit <sha>')
    .option('--finished-at <time>')
    .option('--file <path>', 'send the events of a JSON or NDJSON file instead; - is standard input')
    .option('--idempotency-key <key>', 'makes it safe to run the same command again')
    .option('--json', 'print the receipt as JSON')
    .action(report);
}

async function report(first: string | undefined, second: string | undefined, options: ReportOptions): Promise<void> {
  const { json, file, idempotencyKey = randomUUID(), workflow, ...fields } = options;
  const words = [first, second].filter((word) => word !== undefined);
  if (file && (words.length > 0 || workflow || Object.keys(fields).length > 0)) {
    throw new CliError(ExitCode.usage, 'With --file, the events come from the file alone.');
  }
  const body = file ? await readEvents(file) : buildEvent(words, { ...fields, workflowName: workflow });

  const receipt = await new ApiClient().call(ROUTES.reportEvents, { body, idempotencyKey: encodeURI(idempotencyKey) });
  const accepted = 'repo' in body ? `Reported ${body.repo}: ${body.status}.` : `Accepted: ${receipt.accepted}.`;
  printResult({ json }, receipt, [
    ...(receipt.accepted > 0 || file ? [accepted] : []),
    ...receipt.ignored.map(({ entry, reason }) => `Ignored${entry ? ` entry ${entry}` : ''}: ${reason}`),
  ]);
}

function buildEvent(words: readonly string[], fields: EventFields): EventFields {
  const status = words.at(-1);
  const event = withCiFields({ ...fields, repo: words.at(-2), status }, process.env);
  if (event.repo && status) return event;
  throw new CliError(ExitCode.usage, 'Give a repository and a status, as in: crowsnest report acme/api failure');
}

async function readEvents(file: string): Promise<Buffer> {
  try {
    return await (file === '-' ? buffer(process.stdin) : readFile(file));
  } catch (error) {
    throw new CliError(ExitCode.usage, `Cannot read ${file}: ${errorMessage(error)}`);
  }
}
