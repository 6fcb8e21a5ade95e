import {
  countRepos,
  MEGABYTE,
  NDJSON_ALL_STAGES,
  ROUTES,
  type ImportLine,
  type ImportResult,
  type TrackedRepository,
} from '@crowsnest/contracts';
import { errorMessage } from '@crowsnest/utils';
import type { Command } from 'commander';
import { openAsBlob } from 'node:fs';
import { open } from 'node:fs/promises';
import { blob } from 'node:stream/consumers';
import { ApiClient, toExitCode } from '../client/api-client';
import { CliError, ExitCode } from '../output/cli-error';
import { formatWeeklyChange } from '../output/format-momentum';
import { formatCount, formatNumber, printList, printResult, type Columns, type JsonOption } from '../output/print';
import { Progress } from '../output/progress';
import { parsePositiveInteger } from './options';

/** A smaller file is uploaded and checked in a moment. */
const MIN_BYTES_FOR_PROGRESS = MEGABYTE / 2;

const LINKS_SHOWN = 5;

const COLUMNS: Columns<TrackedRepository> = {
  REPOSITORY: (repository) => repository.fullName,
  STARS: (repository) => formatNumber(repository.currentStars),
  '7 DAYS': formatWeeklyChange,
};

export function addStarCommands(program: Command): void {
  const stars = program.command('stars').description('import, export and rank star history');
  stars
    .command('import')
    .description('import a CSV with the columns date, repo and stars, or an export of star-history (admin)')
    .argument('<file>', 'plain or gzipped; - is standard input')
    .option('--repo <name>', 'owner/name, for a file with no column of repositories')
    .option('--date-format <order>', 'DMY or MDY, for dates that could be read two ways')
    .option('--json', 'print the result as JSON')
    .action(importFile);
  stars
    .command('export')
    .description("print a repository's star history as CSV")
    .argument('<repo>', 'owner/name')
    .option('--weekly', "one count a week, for the repository's whole life")
    .action(exportSeries);
  stars
    .command('top')
    .description('list the repositories that gained the most stars in 7 days')
    .option('--mine', 'only those on my radars, and imported ones')
    .option('--limit <count>', 'at most this many', parsePositiveInteger, 20)
    .option('--json', 'print a JSON array')
    .action(async (options: JsonOption & { limit: number; mine?: boolean }) => {
      printList(
        options,
        await new ApiClient().list(
          ROUTES.listRepositories,
          { sort: 'weeklyChange', scope: options.mine ? 'mine' : undefined },
          options.limit,
        ),
        COLUMNS,
        'Nothing is tracked or imported.',
      );
    });
}

async function importFile(
  path: string,
  { repo, dateFormat, json }: JsonOption & { repo?: string; dateFormat?: string },
): Promise<void> {
  const client = new ApiClient();
  const body = await openUpload(path);
  const uploading = new Progress('uploaded');
  const checking = new Progress('checked');
  const storing = new Progress('rows');
  const showBytes = (stage: Progress, bytes: number, total: number): void => {
    if (total >= MIN_BYTES_FOR_PROGRESS) stage.showBytes(bytes, total);
  };
  showBytes(uploading, 0, body.size);
  const lines = client.lines(ROUTES.importStarMetrics, {
    query: { repo, dateFormat },
    body,
    accept: NDJSON_ALL_STAGES,
    onUpload: (bytes) => showBytes(uploading, bytes, body.size),
  });
  for await (const text of lines) {
    const line = JSON.parse(text) as ImportLine;
    if ('checkedBytes' in line) showBytes(checking, line.checkedBytes, line.totalBytes);
    else if ('done' in line) storing.show(line.done, line.total);
    else if ('error' in line) throw new CliError(toExitCode(line.status ?? 503), line.error, line.code);
    else return printResult({ json }, line.result, formatImportResult(line.result, client.url));
  }
  throw new CliError(
    ExitCode.unavailable,
    'The connection to the server was lost during the import. It is safe to run it again.',
  );
}

async function exportSeries(repo: string, { weekly }: { weekly?: boolean }): Promise<void> {
  const client = new ApiClient();
  const [found] = await client.list(ROUTES.listRepositories, { repo });
  if (!found) throw new CliError(ExitCode.failed, `${repo} is neither tracked nor imported.`);
  for await (const line of client.lines(weekly ? ROUTES.listWeeklyStars : ROUTES.listStarMetrics, {
    id: String(found.githubRepoId),
    query: { format: 'csv' },
  }))
    console.log(line);
}

/** A regular file is streamed. Anything else is read into memory first. */
async function openUpload(path: string): Promise<Blob> {
  try {
    if (path === '-') return await blob(showReading(process.stdin));
    const file = await open(path);
    if (!(await file.stat()).isFile()) return await blob(showReading(file.createReadStream()));
    await file.close();
    return await openAsBlob(path);
  } catch (error) {
    throw new CliError(ExitCode.usage, `Cannot read ${path}: ${errorMessage(error)}`);
  }
}

async function* showReading(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const progress = new Progress('read');
  let bytes = 0;
  for await (const chunk of input) {
    if ((bytes += chunk.length) >= MIN_BYTES_FOR_PROGRESS) progress.showBytes(bytes);
    yield chunk;
  }
}

function formatImportResult(
  { rows, repositories, firstRepositories, spikes, breakouts, coldStarts, declines, message }: ImportResult,
  url: string,
): string[] {
  return [
    `Imported ${formatCount(rows, 'row')} of ${countRepos(repositories)}.`,
    `Spikes: ${spikes}. Breakouts: ${breakouts}. Cold starts: ${coldStarts}. Declines: ${declines}.`,
    ...(message ? [message] : []),
    ...firstRepositories
      .slice(0, LINKS_SHOWN)
      .map(({ githubRepoId, fullName }) => `${fullName}: ${url}/momentum/${githubRepoId}`),
    ...(repositories > LINKS_SHOWN ? [`and ${formatNumber(repositories - LINKS_SHOWN)} more`] : []),
  ];
}
