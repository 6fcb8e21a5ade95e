/** Sends a run's log and test reports to the diagnosis service. */
import { createReadStream, openAsBlob } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { blob } from 'node:stream/consumers';
import { LIMITS, MEGABYTE, ROUTES, type UploadReceipt } from '@crowsnest/contracts';
import { errorMessage } from '@crowsnest/utils';
import { uniq } from 'es-toolkit';
import { CliError, ExitCode } from '../output/cli-error';
import type { ApiClient } from './api-client';
import type { EventFields } from './ci-environment';

/** As long as the server waits for a request's body. */
const UPLOAD_TIMEOUT_MS = 120_000;
const REPORTS_IN_FOLDER = '**/*.{xml,trx,tap,json}';

export async function uploadLog(
  client: ApiClient,
  run: EventFields,
  path: string,
  isPass: boolean,
): Promise<UploadReceipt> {
  const log = await openFile(path);
  const warnings =
    log.size > LIMITS.uploadBytes ? [`Only the last ${LIMITS.uploadBytes / MEGABYTE} MB of the log were sent.`] : [];
  const receipt = await client.call(ROUTES.uploadLog, {
    query: { ...toQuery(run), status: isPass ? 'success' : undefined },
    body: warnings.length > 0 ? log.slice(-LIMITS.uploadBytes) : log,
    timeoutMs: UPLOAD_TIMEOUT_MS,
  });
  return { ...receipt, warnings: [...warnings, ...receipt.warnings] };
}

/** Several files go as one zip, so that they count as one report. Returns nothing if no file matches. */
export async function uploadReports(
  client: ApiClient,
  run: EventFields,
  patterns: readonly string[],
): Promise<UploadReceipt | undefined> {
  const [first, ...others] = uniq((await Promise.all(patterns.map(findFiles))).flat());
  if (first === undefined) return undefined;
  return client.call(ROUTES.uploadTestReport, {
    query: { ...toQuery(run), commit: run.commit },
    body: others.length > 0 ? await zipFiles([first, ...others]) : await openFile(first),
    timeoutMs: UPLOAD_TIMEOUT_MS,
  });
}

function toQuery({ repo, runId, runAttempt, source, workflowName, job }: EventFields): EventFields {
  return { repo, runId, runAttempt, source, workflowName, job };
}

/** A path that exists is taken as it is, whatever characters it has. */
async function findFiles(pattern: string): Promise<string[]> {
  const found = await stat(pattern).catch(() => undefined);
  if (found && !found.isDirectory()) return [pattern];
  const { glob } = await import('tinyglobby');
  const files = found
    ? await glob(REPORTS_IN_FOLDER, { cwd: pattern, absolute: true })
    : await glob(process.platform === 'win32' ? pattern.replaceAll('\\', '/') : pattern, {
        dot: true,
        ignore: ['**/node_modules/**'],
      });
  return files.sort();
}

async function openFile(path: string): Promise<Blob> {
  try {
    if (path === '-') return await blob(process.stdin);
    const found = await stat(path);
    if (found.isDirectory()) throw new Error('it is a folder');
    // A pipe has no size, and a log may still be growing, so only a large file is sent straight from the disk.
    return found.size > 8 * MEGABYTE ? await openAsBlob(path) : await blob(createReadStream(path));
  } catch (error) {
    throw new CliError(ExitCode.usage, `Cannot read ${path}: ${errorMessage(error)}`);
  }
}

async function zipFiles(paths: readonly string[]): Promise<Blob> {
  const { ZipFile } = await import('yazl');
  const zip = new ZipFile();
  for (const [index, path] of paths.entries()) {
    const bytes = Buffer.from(await (await openFile(path)).arrayBuffer());
    // The server unpacks only the names that look like reports. A fixed time makes a repeated upload identical.
    const name = /\.(?:xml|trx|tap|json)$/i.test(path) ? basename(path) : `${basename(path)}.xml`;
    zip.addBuffer(bytes, `${index + 1}/${name}`, { mtime: new Date(2000, 0) });
  }
  zip.end();
  return blob(zip.outputStream);
}
