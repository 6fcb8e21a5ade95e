/** Takes CPU profiles of a server, with `tools/profiler.js`. */
import type { Environment } from '@crowsnest/settings';
import { eventually, type Server } from '@crowsnest/testing';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

export function getProfileFile(folder: string, name: string): string {
  mkdirSync(folder, { recursive: true });
  return resolve(folder, `${name.replace(/\W+/g, '-')}.cpuprofile`);
}

export function getProfilerSettings(file: string | undefined): Environment {
  return file ? { NODE_OPTIONS: `--import=${pathToFileURL('tools/profiler.js').href}`, PROFILE_FILE: file } : {};
}

/** The server must have been started with `getProfilerSettings(file)`. Without a file, it only does the work. */
export async function withProfile<T>(
  { api, program }: Server,
  file: string | undefined,
  work: () => Promise<T>,
): Promise<T> {
  if (!file) return work();
  rmSync(file, { force: true });
  program.signal('SIGUSR2');
  const result = await work();
  program.signal('SIGUSR2');
  await eventually(async () => {
    if (!existsSync(file)) throw new Error(`${file} was not written`);
    // The server responds only after it has finished writing the file.
    await api.get('/healthz');
  });
  return result;
}
