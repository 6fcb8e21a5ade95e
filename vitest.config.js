import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { compileLikeBuild } from './tools/vitest-plugin.js';

const toPath = (file) => fileURLToPath(new URL(file, import.meta.url));
const { paths } = JSON.parse(readFileSync(toPath('tsconfig.base.json'), 'utf8')).compilerOptions;

// *.spec.ts needs no real engine. *.int.spec.ts runs on both kinds of engine, and *.cluster.spec.ts on real ones only.
const onCluster = Boolean(process.env.TEST_CLUSTER);
// These tests install Crowsnest, which takes minutes and needs the npm registry.
const PACKAGE_TESTS = 'apps/e2e/src/packages';
// These tests need GitHub's CLI.
const GH_TESTS = 'apps/e2e/src/gh';
const separateSuite = process.env.TEST_PACKAGES ? PACKAGE_TESTS : process.env.TEST_GH && GH_TESTS;

// For the test processes, and for every `crowsnest` process that they start.
const NODE_FLAGS = [
  // Optimizing PGlite's WebAssembly takes CPU time in each process, which a short test never wins back.
  '--no-wasm-tier-up',
  '--no-wasm-dynamic-tiering',
  '--wasm-lazy-validation',
  // Loading modules allocates a lot, and the test processes keep every core busy already.
  '--min-semi-space-size=32',
  '--max-semi-space-size=64',
  '--single-threaded-gc',
];
// This guards against hangs. It is not a measure of speed.
const TIMEOUT_MS = 180_000;

export default defineConfig({
  plugins: [compileLikeBuild()],
  oxc: false,
  resolve: {
    alias: Object.entries({
      ...paths,
      // Vite would pick graphql's ES module, and other packages its CommonJS one. Their classes must be the same.
      graphql: ['node_modules/graphql/index.js'],
    }).map(([name, [file]]) => ({ find: new RegExp(`^${name}$`), replacement: toPath(file) })),
  },
  test: {
    include: [`${separateSuite || '{apps,libs}/*/src'}/**/*.${onCluster ? '{int,cluster}.' : ''}spec.ts`],
    exclude: [
      ...(separateSuite ? [] : [`${PACKAGE_TESTS}/**`, `${GH_TESTS}/**`]),
      ...(onCluster ? [] : ['**/*.cluster.spec.ts']),
    ],
    // The files of one worker share their modules. Loading the services again for each file would double the time.
    isolate: false,
    maxWorkers: 2,
    execArgv: NODE_FLAGS,
    // Most `crowsnest` processes end before optimizing their JavaScript would pay.
    env: { TEST_NODE_FLAGS: [...NODE_FLAGS, '--no-opt'].join(' ') },
    testTimeout: TIMEOUT_MS,
    hookTimeout: TIMEOUT_MS,
  },
});
