import { createWriteStream, existsSync } from 'node:fs';
import { rename, rm, stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ROUTES } from '@crowsnest/contracts';
import { FolderInUseError } from '@crowsnest/embedded';
import type { Cleanup } from '@crowsnest/platform';
import { readSettings } from '@crowsnest/settings';
import { errorCode, errorMessage, SetupError } from '@crowsnest/utils';
import { ApiClient } from '../client/api-client';
import { CliError, ExitCode } from '../output/cli-error';
import { hasArchiveSignature, verifyArchive, type ArchiveSummary } from './archive';
import { createArchive } from './create-archive';
import { openOfflineEngines, usesDataFolder } from './offline-engines';

/** The file appears, or replaces an older archive, only once it has been read back whole. */
export async function saveBackup(
  path: string,
  cleanup: Cleanup,
  tell: (bytes: number) => void,
): Promise<ArchiveSummary> {
  if (existsSync(path) && (await stat(path)).size > 0 && !(await hasArchiveSignature(path)))
    throw new SetupError(`${path} exists and is not a Crowsnest archive, so it is not replaced.`);
  const draft = `${path}.${process.pid}.partial`;
  cleanup.add(() => rm(draft, { force: true }));

  const archive = await openArchive(cleanup);
  const file = createWriteStream(draft, { mode: 0o600, flush: true });
  archive.on('data', () => tell(file.bytesWritten));
  await pipeline(archive, file).catch((error: unknown) => {
    const isOurs = /^E(NOSPC|ACCES|NOENT|ROFS|DQUOT|NOTDIR|PERM)$/.test(errorCode(error) ?? '');
    throw isOurs
      ? new SetupError(`Cannot write ${path}: ${errorMessage(error)}`)
      : new CliError(ExitCode.unavailable, `The backup broke off: ${errorMessage(error)}`);
  });
  const contents = await verifyArchive(draft);
  await rename(draft, path);
  return contents;
}

/** From the server, where one is named or has the data folder; else from the engines. */
async function openArchive(cleanup: Cleanup): Promise<Readable> {
  const download = (): Promise<Readable> => new ApiClient().download(ROUTES.getBackup);
  if (process.env.CROWSNEST_URL?.trim()) return download();
  const settings = readSettings(process.env);
  if (usesDataFolder(settings) && !existsSync(settings.dataDir))
    throw new SetupError(`There is nothing to back up: ${settings.dataDir} does not exist.`);
  try {
    const { database, folder, bus, dynamo } = await openOfflineEngines(settings, cleanup);
    return await createArchive({ database, folder, snapshot: () => ({ backlog: bus, dynamo }) });
  } catch (error) {
    if (error instanceof FolderInUseError) return download();
    throw error;
  }
}
