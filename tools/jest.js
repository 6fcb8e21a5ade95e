import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { getBinPath, ensureGithubSchemas, root } from './workspace.js';

// Jest's workers inherit these flags, and so does every `crowsnest` process that a test starts.
const NODE_FLAGS = [
  // NestJS 12 is ESM only, which Jest supports behind a flag.
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  // Optimizing PGlite's WebAssembly takes a second of CPU time in each process, which a short test never wins back.
  '--no-wasm-tier-up',
  '--no-wasm-dynamic-tiering',
  // Loading modules allocates a lot, and the test processes keep every core busy already.
  '--min-semi-space-size=32',
  '--max-semi-space-size=64',
  '--single-threaded-gc',
];

/** Returns Jest's exit code. */
export async function runJest(args, environment = {}) {
  ensureGithubSchemas();
  const jest = spawn(process.execPath, [...NODE_FLAGS, getBinPath('jest'), ...args], {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, ...environment },
  });
  const [code] = await once(jest, 'exit');
  return code ?? 1;
}
