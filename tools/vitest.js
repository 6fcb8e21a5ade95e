import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { getBinPath, ensureGithubSchemas, root } from './workspace.js';

/** Returns Vitest's exit code. */
export async function runVitest(args, environment = {}) {
  ensureGithubSchemas();
  const vitest = spawn(process.execPath, [getBinPath('vitest'), 'run', ...args], {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, ...environment },
  });
  const [code] = await once(vitest, 'exit');
  return code ?? 1;
}
