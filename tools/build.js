// Usage: node tools/build.js apps/<name>
// swc compiles the TypeScript (esbuild cannot emit decorator metadata); esbuild joins the files.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import { assertNoBundledCommonJsImports, bundledPackagesOptions, formatLicenses } from './bundled-packages.js';

const app = process.argv[2];
const outdir = `dist/${app}`;
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const bundlesPackages = app === 'apps/cli';

const swc = {
  name: 'swc',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const { code } = await transformFile(path, { sourceMaps: 'inline' });
      return { contents: code, loader: 'js' };
    });
  },
};

rmSync(outdir, { recursive: true, force: true });
const options = {
  outdir,
  outExtension: { '.js': '.mjs' },
  tsconfig: 'tsconfig.base.json',
  bundle: true,
  splitting: true,
  ...(bundlesPackages ? bundledPackagesOptions : { packages: 'external' }),
  platform: 'node',
  format: 'esm',
  target: 'node20',
  sourcemap: true,
  metafile: true,
  define: { CROWSNEST_VERSION: JSON.stringify(version) },
  plugins: [swc],
};
const entryPoints = [`${app}/src/main.ts`, `${app}/src/harness.ts`].filter(existsSync);
const { inputs } = (await build({ ...options, entryPoints })).metafile;

// The entry point of each worker thread, by the file that starts it.
const WORKERS = {
  'apps/diagnosis/src/reading/input-reader.ts': 'apps/diagnosis/src/reading/read-worker.ts',
  'libs/embedded/src/postgres/postgres-thread.ts': 'libs/embedded/src/postgres/postgres-worker.ts',
};
for (const [parent, worker] of Object.entries(WORKERS)) {
  if (parent in inputs) Object.assign(inputs, (await build({ ...options, entryPoints: [worker] })).metafile.inputs);
}
if (bundlesPackages) {
  assertNoBundledCommonJsImports(inputs);
  writeFileSync(`${outdir}/LICENSES.md`, formatLicenses(Object.keys(inputs)));
}

if ('libs/embedded/src/postgres/create-database.ts' in inputs) {
  cpSync(
    execFileSync(process.execPath, ['tools/empty-database.js'], { encoding: 'utf8' }),
    `${outdir}/empty-database.tgz`,
  );
}

// Copied, not depended on: swagger-ui-dist brings an install script that reports to its makers.
if ('apps/gateway/src/docs/docs.service.ts' in inputs) {
  cpSync('apps/gateway/docs-page', `${outdir}/docs-page`, { recursive: true });
  for (const file of ['swagger-ui-bundle.js', 'swagger-ui.css', 'LICENSE', 'NOTICE']) {
    cpSync(`node_modules/swagger-ui-dist/${file}`, `${outdir}/docs-page/${file}`);
  }
}
