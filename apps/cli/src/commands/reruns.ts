import { isPattern, ROUTES, type Rerun, type RerunReceipt } from '@crowsnest/contracts';
import { sleep } from '@crowsnest/utils';
import type { Command } from 'commander';
import { createInterface } from 'node:readline/promises';
import { ApiClient, withId } from '../client/api-client';
import { findTickets } from '../client/tickets';
import { CliError, ExitCode } from '../output/cli-error';
import { formatCount, formatNumber, printResult, sanitize, type JsonOption } from '../output/print';

export interface RerunOptions extends JsonOption {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  readonly wait: boolean;
}

interface RerunRoutes {
  readonly request: typeof ROUTES.rerunCause | typeof ROUTES.rerunTicket;
  readonly list: typeof ROUTES.listCauseReruns | typeof ROUTES.listTicketReruns;
}

const MIN_POLL_MS = 1_000;
/** A long list is read less often. */
const POLL_MS_PER_RUN = 10;

export function addRerunCommand(program: Command): void {
  addRerunOptions(
    program
      .command('rerun')
      .description("re-run the failed jobs of a ticket's red workflows")
      .argument('<ticket>', "a repository's name or URL, or a ticket's id"),
  ).action(async (name: string, options: RerunOptions) => {
    if (isPattern(name))
      throw new CliError(ExitCode.usage, 'Name one repository. `crowsnest cause rerun` re-runs many.');
    const client = new ApiClient();
    for (const { id } of await findTickets(client, [name])) {
      await rerun(client, { request: ROUTES.rerunTicket, list: ROUTES.listTicketReruns }, id, options);
    }
  });
}

export function addRerunOptions(command: Command): Command {
  return command
    .option('--yes', 'do not ask for confirmation')
    .option('--dry-run', 'only say what would be re-run')
    .option('--no-wait', "do not wait for the host's answers")
    .option('--json', 'print JSON');
}

/** Exits with 1 unless every run was started, or had been already. */
export async function rerun(client: ApiClient, routes: RerunRoutes, id: string, options: RerunOptions): Promise<void> {
  const request = (confirm: boolean): Promise<RerunReceipt> => client.call(routes.request, { id, body: { confirm } });
  const listAll = (): Promise<Rerun[]> => client.list(withId(routes.list, id));
  const plan = await request(false);
  if (options.dryRun || plan.queuedCount === 0) {
    printResult(options, plan, describeReceipt(plan, 'would be re-run'));
    if (!options.dryRun && plan.refusedCount > 0) process.exitCode = ExitCode.failed;
    return;
  }
  if (!options.yes) await askForConfirmation(plan);

  const getKey = ({ id: rerunId, requestedAt }: Rerun): string => `${rerunId} ${requestedAt}`;
  const shown = new Set((await listAll()).filter(({ status }) => status !== 'queued').map(getKey));
  const receipt = await request(true);
  if (receipt.refusedCount > 0) process.exitCode = ExitCode.failed;
  if (!options.wait) return printResult(options, receipt, describeReceipt(receipt, 'will be re-run'));

  const results: Rerun[] = [];
  for (let isQueued = true; isQueued;) {
    const all = await listAll();
    const finished = all.filter((found) => found.status !== 'queued' && !shown.has(getKey(found)));
    for (const result of finished) {
      shown.add(getKey(result));
      results.push(result);
      if (!options.json) console.log(sanitize(describeResult(result)));
    }
    isQueued = all.some(({ status }) => status === 'queued');
    if (isQueued) await sleep(Math.max(MIN_POLL_MS, POLL_MS_PER_RUN * all.length));
  }
  if (options.json) printResult(options, { ...receipt, results }, []);
  else {
    const unreported = receipt.refused.filter(({ repo }) => !results.some((result) => result.repo === repo));
    for (const refusal of unreported) console.log(sanitize(describeRefusal(refusal)));
  }
  if (results.some(({ status }) => status === 'refused' || status === 'unknown')) process.exitCode = ExitCode.failed;
}

async function askForConfirmation(plan: RerunReceipt): Promise<void> {
  const summary = describeReceipt(plan, 'would be re-run').map(sanitize).join('\n');
  if (!process.stdin.isTTY) throw new CliError(ExitCode.usage, `${summary}\nAdd --yes to confirm.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal
    .question(`${summary}\nA job that deploys will deploy again. Go on? [y/N] `)
    .catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new CliError(ExitCode.failed, 'Nothing was re-run.');
}

function describeReceipt(
  { queuedCount, repeatedCount, refusedCount, refused }: RerunReceipt,
  outcome: string,
): string[] {
  return [
    `${formatCount(queuedCount, 'run')} ${outcome}.`,
    ...(repeatedCount > 0 ? [`Requested already: ${formatNumber(repeatedCount)}.`] : []),
    ...refused.map(describeRefusal),
    ...(refusedCount > refused.length ? [`Refused too: ${formatNumber(refusedCount - refused.length)} more.`] : []),
  ];
}

function describeRefusal({ repo, reason }: RerunReceipt['refused'][number]): string {
  return `${repo}: refused. ${reason}`;
}

function describeResult({ repo, run, status, reason }: Rerun): string {
  return `${repo}${run.workflowName ? ` (${run.workflowName})` : ''}: ${status}.${reason ? ` ${reason}` : ''}`;
}
