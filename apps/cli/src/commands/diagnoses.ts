import {
  getRedFailure,
  putJobFirst,
  ROUTES,
  type Diagnosis,
  type TicketRelated,
  type TrackedTest,
} from '@crowsnest/contracts';
import type { Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { toShortId } from '../client/causes';
import { CliError, ExitCode } from '../output/cli-error';
import { formatExplanation } from '../output/format-explanation';
import { formatRelated } from '../output/format-related';
import { excerpt, formatAge, printList, printResult, sanitize, type Columns, type JsonOption } from '../output/print';
import { parsePositiveInteger } from './options';

interface ListOptions extends JsonOption {
  readonly repo?: string;
  readonly flaky?: boolean;
  readonly limit: number;
}

const DIAGNOSIS_COLUMNS: Columns<Diagnosis> = {
  REPOSITORY: ({ repo }) => repo,
  RUN: ({ runId }) => excerpt(runId, 20),
  WHEN: ({ createdAt }) => formatAge(createdAt),
  CATEGORY: ({ category }) => category,
  HEADLINE: ({ headline, note }) => excerpt(headline ?? note, 100),
};

const RESULT_MARKS = { passed: '.', failed: 'F', flaky: 'R' };

const TEST_COLUMNS: Columns<TrackedTest> = {
  REPOSITORY: ({ repo }) => repo,
  JOB: ({ job }) => excerpt(job, 20),
  TEST: ({ name }) => excerpt(name, 70),
  'FAILING SINCE': ({ failingSince }) => failingSince && formatAge(failingSince),
  FLAKES: ({ flakeCount }) => flakeCount,
  'LAST RESULTS': ({ results }) =>
    results
      .map(({ status }) => RESULT_MARKS[status])
      .reverse()
      .join(''),
};

export function addDiagnosisCommands(program: Command): void {
  program
    .command('why')
    .description('show why a repository is red, or why it last failed, with the lines of its log')
    .argument('<repo>', 'owner/name')
    .option('--json', 'print JSON')
    .action(why);
  program
    .command('diagnoses')
    .description('list diagnoses, newest first')
    .option('--repo <name>', 'one repository')
    .option('--limit <count>', 'at most this many', parsePositiveInteger, 20)
    .option('--json', 'print a JSON array')
    .action(async (options: ListOptions) => {
      const diagnoses = await new ApiClient().list(ROUTES.listDiagnoses, { repo: options.repo }, options.limit);
      printList(options, diagnoses, DIAGNOSIS_COLUMNS, 'No diagnoses.');
    });
  program
    .command('tests')
    .description('list the tests that have failed; in the results, F failed and R passed on a retry')
    .option('--repo <name>', 'one repository')
    .option('--flaky', 'only flaky ones, the flakiest first')
    .option('--limit <count>', 'at most this many', parsePositiveInteger, 100)
    .option('--json', 'print a JSON array')
    .action(listTests);
}

async function why(repo: string, options: JsonOption): Promise<void> {
  const client = new ApiClient();
  const ticket = (await client.list(ROUTES.listTickets, { repo })).find(({ mergedInto }) => !mergedInto);
  if (!ticket) throw new CliError(ExitCode.failed, `${repo} has no ticket.`);
  const { diagnosis: shown, diagnosisNote, workflowName } = getRedFailure(ticket);
  const related = await readRelated(client, ticket.id);
  const relatedLines = related ? formatRelated(related) : [];
  if (!shown) {
    const reason =
      diagnosisNote ??
      'No log was fetched or uploaded for it, the policy turns log reading off, or the diagnosis service is not running.';
    const failed = workflowName ? `${workflowName} in ${ticket.repo}` : ticket.repo;
    const problem = `The latest failure of ${failed} has no diagnosis. ${reason}`;
    throw new CliError(ExitCode.failed, [problem, ...relatedLines.map(sanitize)].join('\n'));
  }
  const diagnosis = await client.call(ROUTES.getDiagnosis, { id: shown.id });
  const lines = putJobFirst(diagnosis.jobs, shown).flatMap((job, index) => [
    ...(index > 0 ? [''] : []),
    ...(job.job ? [`==> ${[job.job, job.jobUrl].filter(Boolean).join(' ')} <==`] : []),
    ...formatExplanation({ ...job, headline: job.headline ?? job.note }),
  ]);
  const cause = shown.causeId ? ['', `It is part of a cause: crowsnest cause show ${toShortId(shown.causeId)}`] : [];
  printResult(options, { ...diagnosis, related }, [...lines, ...cause, ...relatedLines]);
}

/** A server of an earlier release does not have the route. */
async function readRelated(client: ApiClient, id: string): Promise<TicketRelated | undefined> {
  try {
    return await client.call(ROUTES.getTicketRelated, { id });
  } catch (error) {
    if (error instanceof CliError && error.code === 'not-found') return undefined;
    throw error;
  }
}

async function listTests({ repo, flaky, limit, json }: ListOptions): Promise<void> {
  const tests = await new ApiClient().list(ROUTES.listTests, { repo, flaky: flaky?.toString() }, limit);
  if (flaky) tests.sort((a, b) => b.flakeCount - a.flakeCount);
  printList({ json }, tests, TEST_COLUMNS, flaky ? 'No flaky tests.' : 'No test has failed.');
}
