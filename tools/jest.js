import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { getBinPath, ensureGithubSchemas, root } from './workspace.js';

/** Returns Jest's exit code. NestJS 12 is ESM only, which Jest supports behind a flag. */
export async function runJest(args, environment = {}) {
  ensureGithubSchemas();
  const flags = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'];
  const jest = spawn(process.execPath, [...flags, getBinPath('jest'), ...args], {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, ...environment },
  });
  const [code] = await once(jest, 'exit');
  return code ?? 1;
}
