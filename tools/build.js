// Usage: node tools/build.js apps/<name>
// swc compiles the TypeScript (esbuild cannot emit decorator metadata); esbuild joins the workspace's files.
// npm packages stay external, so whatever is imported at run time belongs in "dependencies".
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';

const app = process.argv[2];
const outdir = `dist/${app}`;
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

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
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  sourcemap: true,
  metafile: true,
  define: { CROWSNEST_VERSION: JSON.stringify(version) },
  plugins: [swc],
};
const entryPoints = [`${app}/src/main.ts`, `${app}/src/harness.ts`].filter(existsSync);
const { metafile } = await build({ ...options, entryPoints });

// The entry point of each worker thread, by the file that starts it.
const WORKERS = {
  'apps/diagnosis/src/reading/input-reader.ts': 'apps/diagnosis/src/reading/read-worker.ts',
  'libs/embedded/src/postgres/postgres-thread.ts': 'libs/embedded/src/postgres/postgres-worker.ts',
};
for (const [parent, worker] of Object.entries(WORKERS)) {
  if (parent in metafile.inputs) await build({ ...options, entryPoints: [worker] });
}

// Copied, not depended on: swagger-ui-dist brings an install script that reports to its makers.
if ('apps/gateway/src/docs/docs.service.ts' in metafile.inputs) {
  cpSync('apps/gateway/docs-page', `${outdir}/docs-page`, { recursive: true });
  for (const file of ['swagger-ui-bundle.js', 'swagger-ui.css', 'LICENSE', 'NOTICE']) {
    cpSync(`node_modules/swagger-ui-dist/${file}`, `${outdir}/docs-page/${file}`);
  }
}
