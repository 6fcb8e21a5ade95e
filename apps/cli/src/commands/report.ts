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

interface ReportOptions extends JsonOption, Omit<EventFields, 'job'> {
  /** False with `--no-job`. */
  readonly job?: string | false;
  readonly workflow?: string;
  readonly file?: string;
  readonly idempotencyKey?: string;
}

export function addReportCommand(program: Command): void {
  program
    .command('report')
    .description('report a finished run; inside GitHub, GitLab, Gitea or Forgejo CI the rest is filled in')
    .argument('[repo]', 'owner/name or a URL; inside CI it may be left out')
    .argument('[status]', 'failure or success')
    .option('-m, --message <text>', 'what went wrong')
    .option('--workflow <name>', "the workflow's name")
    .option('--job <name>', 'the job or matrix leg; its pass clears only its own failures')
    .option('--no-job', 'report for the whole run, not for the job that this runs in')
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
  const { json, file, idempotencyKey = randomUUID(), workflow, job, ...fields } = options;
  const words = [first, second].filter((word) => word !== undefined);
  if (file && (words.length > 0 || workflow || job || Object.keys(fields).length > 0)) {
    throw new CliError(ExitCode.usage, 'With --file, the events come from the file alone.');
  }
  const body = file ? await readEvents(file) : buildEvent(words, { ...fields, workflowName: workflow }, job);

  const receipt = await new ApiClient().call(ROUTES.reportEvents, { body, idempotencyKey: encodeURI(idempotencyKey) });
  const accepted = 'repo' in body ? `Reported ${body.repo}: ${body.status}.` : `Accepted: ${receipt.accepted}.`;
  printResult({ json }, receipt, [
    ...(receipt.accepted > 0 || file ? [accepted] : []),
    ...receipt.ignored.map(({ entry, reason }) => `Ignored${entry ? ` entry ${entry}` : ''}: ${reason}`),
  ]);
}

function buildEvent(words: readonly string[], fields: EventFields, job: ReportOptions['job']): EventFields {
  const status = words.at(-1);
  const event = withCiFields({ ...fields, job: job || undefined, repo: words.at(-2), status }, process.env);
  if (event.repo && status) return job === false ? { ...event, job: undefined } : event;
  throw new CliError(ExitCode.usage, 'Give a repository and a status, as in: crowsnest report acme/api failure');
}

async function readEvents(file: string): Promise<Buffer> {
  try {
    return await (file === '-' ? buffer(process.stdin) : readFile(file));
  } catch (error) {
    throw new CliError(ExitCode.usage, `Cannot read ${file}: ${errorMessage(error)}`);
  }
}
