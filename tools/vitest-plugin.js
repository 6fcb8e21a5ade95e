import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transform } from '@swc/core';
import { buildSync } from 'esbuild';
import { root } from './workspace.js';

const WORKERS_FOLDER = join(root, 'node_modules/.cache/crowsnest/workers');
/** The source's references to files that `tools/build.js` puts beside the bundle. */
const BUILT_FILE = /'\.\/([\w-]+-worker\.mjs|empty-database\.tgz)'/g;

/** Compiles TypeScript with swc, and provides the files that the build would. */
export function compileLikeBuild() {
  return {
    name: 'compile-like-build',
    transform: {
      filter: { id: /\.tsx?$/ },
      handler(source, filename) {
        const linked = source.replace(BUILT_FILE, (_, name) => JSON.stringify(makeFile(name, dirname(filename))));
        return transform(linked, { filename, sourceMaps: true });
      },
    },
  };
}

/** Returns the file's path. */
function makeFile(name, sourceFolder) {
  return name.endsWith('.tgz')
    ? execFileSync(process.execPath, [join(root, 'tools/empty-database.js')], { encoding: 'utf8' })
    : bundleWorker(join(sourceFolder, name.replace(/mjs$/, 'ts')));
}

/** A worker thread runs outside Vitest, so it needs a JavaScript file. */
function bundleWorker(source) {
  const options = { bundle: true, platform: 'node', format: 'esm', packages: 'external', write: false };
  const [{ text }] = buildSync({
    ...options,
    entryPoints: [source],
    tsconfig: join(root, 'tsconfig.base.json'),
  }).outputFiles;
  const file = join(WORKERS_FOLDER, `${createHash('sha1').update(text).digest('hex')}.mjs`);
  if (existsSync(file)) return file;
  // The rename is atomic, so the tests of another project never read a half-written file.
  mkdirSync(WORKERS_FOLDER, { recursive: true });
  writeFileSync(`${file}.${process.pid}`, text);
  renameSync(`${file}.${process.pid}`, file);
  return file;
}
