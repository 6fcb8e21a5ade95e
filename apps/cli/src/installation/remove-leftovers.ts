/** Removes what killed processes have left in the temporary folder. */
import { lstat, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lockFolder } from '@crowsnest/embedded';
import { TEMP_FILE_PREFIX } from '@crowsnest/platform';
import { HOUR_MS } from '@crowsnest/utils';

export const DEMO_FOLDER_PREFIX = 'crowsnest-demo-';
/** The file that tells a demo's data folder from a real one with a similar name. */
export const DEMO_MARKER = 'demo';

/** The first release kept one file in each of these folders. */
const OLD_FOLDER = /^crowsnest-(backup|import)-\w{6}$/;
const OLD_FILES = ['rows', 'upload.csv'];
/** Those folders do not name their process. It needed the file's name for a few minutes at most. */
const OLD_FOLDER_LIFETIME_MS = HOUR_MS;

/** A failure is ignored, because another process may be removing the same folder. */
export async function removeLeftovers(parent: string = tmpdir()): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) await removeLeftover(parent, name).catch(() => undefined);
}

async function removeLeftover(parent: string, name: string): Promise<void> {
  const path = join(parent, name);
  if (name.startsWith(TEMP_FILE_PREFIX)) await rm(path);
  else if (name.startsWith(DEMO_FOLDER_PREFIX)) await removeIfAbandoned(path, isStoppedDemo);
  else if (OLD_FOLDER.test(name)) await removeIfAbandoned(path, isOldAndUnused);
}

async function removeIfAbandoned(
  folder: string,
  isAbandoned: (folder: string, names: string[]) => Promise<boolean>,
): Promise<void> {
  const stats = await lstat(folder);
  const isOwnFolder = stats.isDirectory() && (!process.getuid || stats.uid === process.getuid());
  if (isOwnFolder && (await isAbandoned(folder, await readdir(folder)))) await rm(folder, { recursive: true });
}

async function isOldAndUnused(folder: string, names: string[]): Promise<boolean> {
  if (!names.every((name) => OLD_FILES.includes(name))) return false;
  const all = await Promise.all(['', ...names].map((name) => lstat(join(folder, name))));
  return all.every(({ mtimeMs }) => Date.now() - mtimeMs > OLD_FOLDER_LIFETIME_MS);
}

/** Throws if the demo is running. It takes its lock before it writes the file `format`. */
async function isStoppedDemo(folder: string, names: string[]): Promise<boolean> {
  if (!names.includes(DEMO_MARKER) || !names.includes('format')) return false;
  await (await lockFolder(folder)).release();
  return true;
}
