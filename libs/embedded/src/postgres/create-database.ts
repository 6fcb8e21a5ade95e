import { existsSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import pMap from 'p-map';
import { CAN_SYNC_FOLDERS } from './durability';

const CONCURRENT_SYNCS = 16;

export async function ensureDatabase(path: string): Promise<void> {
  await removeUnfinished(path);
  if (!existsSync(path)) await create(path);
}

/** The folder is renamed once it is complete and on disk, so that neither a crash nor a power cut leaves a partial database. */
async function create(path: string): Promise<void> {
  const draft = `${path}.draft`;
  await mkdir(draft, { mode: 0o700 });
  // `tools/build.js` puts this file beside the bundle. In tests, `tools/vitest-plugin.js` provides it.
  const file = createRequire(import.meta.url).resolve('./empty-database.tgz');
  const { extract } = await import('tar');
  extract({ file, cwd: draft, strict: true, sync: true });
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
