import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { EmbeddedPostgres } from '@crowsnest/embedded';
import { CACHE_FOLDER } from './disk-cache';

/** Gives a new data folder an empty database, which takes seconds to create and milliseconds to copy. */
export async function seedPostgres(dataDir: string): Promise<void> {
  const [template, target] = [join(CACHE_FOLDER, 'postgres'), join(dataDir, 'postgres')];
  if (existsSync(target)) return;
  if (!existsSync(template)) {
    const own = `${template}-${process.pid}`;
    mkdirSync(CACHE_FOLDER, { recursive: true });
    await (await EmbeddedPostgres.open(own)).close();
    try {
      renameSync(own, template);
    } catch {
      // Another worker was first.
      rmSync(own, { recursive: true });
    }
  }
  cpSync(template, target, { recursive: true });
}
