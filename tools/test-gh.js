// `npm run test:gh`: drives GitHub's own CLI against the built product. Arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import { runVitest } from './vitest.js';
import { ensureBuilt } from './workspace.js';

const gh = process.env.GH_PATH || 'gh';
if (
  spawnSync(gh, ['--version'], { env: { ...process.env, GH_NO_UPDATE_NOTIFIER: '1', GH_TELEMETRY: '0' } }).status !== 0
) {
  console.error(`Cannot run \`${gh}\`. Install GitHub's CLI, and put it on your PATH or its path in GH_PATH.`);
  process.exit(1);
}

ensureBuilt();
process.exitCode = await runVitest(process.argv.slice(2), { TEST_GH: 'true' });
