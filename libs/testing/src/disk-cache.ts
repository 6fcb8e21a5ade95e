import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';

/** Holds what is slow to compute and is the same for every test file. `npm ci` empties it. */
const CACHE_FOLDER = join(process.cwd(), 'node_modules/.cache/crowsnest');

/** Returns the cached text, and creates it on first use. `name` must change whenever the text would. */
export function readThroughCache(name: string, create: () => string): string {
  const file = join(CACHE_FOLDER, name);
  if (existsSync(file)) return readFileSync(file, 'utf8');

  const text = create();
  // The rename is atomic, so another test process never reads a half-written file.
  const partialFile = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(partialFile, text);
  renameSync(partialFile, file);
  return text;
}

export function readPackageVersion(packageFolder: string): string {
  const manifest = readFileSync(join(packageFolder, 'package.json'), 'utf8');
  return z.object({ version: z.string() }).parse(JSON.parse(manifest)).version;
}
