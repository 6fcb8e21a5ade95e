import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, readdir, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pMap from 'p-map';
import { CAN_SYNC_FOLDERS } from './durability';

const CONCURRENT_SYNCS = 8;

export async function ensureDatabase(path: string): Promise<void> {
  await removeUnfinished(path);
  if (!existsSync(path)) await create(path);
}

/**
 * Creates the database in a child process, which frees 700 MB when it exits. The folder is renamed once it is complete
 * and on disk, so that neither a crash nor a power cut can leave a partial database.
 */
async function create(path: string): Promise<void> {
  // The name is unique, because the child process of a killed start may still be writing its own folder.
  const draft = `${path}.draft-${randomUUID()}`;
  const script =
    'require(process.argv[1]).PGlite.create(process.argv[2]).then((db) => db.close()).then(() => process.exit(0))';
  await promisify(execFile)(process.execPath, [
    '-e',
    script,
    createRequire(import.meta.url).resolve('@electric-sql/pglite'),
    draft,
  ]);
  // PGlite runs `initdb` in memory, and copies the result to the folder without syncing it.
  const entries = await readdir(draft, { recursive: true, withFileTypes: true });
  await pMap(entries, (entry) => sync(join(entry.parentPath, entry.name), entry.isDirectory()), {
    concurrency: CONCURRENT_SYNCS,
  });
  await sync(draft, true);
  await rename(draft, path);
  await sync(dirname(path), true);
}

async function sync(path: string, isFolder: boolean): Promise<void> {
  if (isFolder && !CAN_SYNC_FOLDERS) return;
  const handle = await open(path, isFolder ? 'r' : 'r+');
  await handle.sync().finally(() => handle.close());
}

async function removeUnfinished(path: string): Promise<void> {
  const drafts = (await readdir(dirname(path))).filter((name) => name.startsWith(`${basename(path)}.draft`));
  await Promise.allSettled(drafts.map((name) => rm(join(dirname(path), name), { recursive: true, force: true })));
}
