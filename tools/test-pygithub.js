// `npm run test:pygithub`: PyGithub's everyday triage calls against a built `crowsnest up`. Arguments go to unittest.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { installRequirementsOnce } from './external-programs.js';
import { ensureBuilt } from './workspace.js';

const FOLDER = join(import.meta.dirname, 'pygithub');

const home = installRequirementsOnce('PyGithub', join(FOLDER, 'requirements.txt'));
ensureBuilt();
const { Cleanup, Installation } = await import('../dist/apps/e2e/harness.mjs');

process.exitCode = await Cleanup.around(async (cleanup) => {
  const admin = await new Installation(cleanup, { CROWSNEST_RATE_LIMIT: '100000' }).start();
  const [mona, hubot] = [await admin.createUser('mona'), await admin.createUser('hubot')];
  await admin.post('/api/v3/admin/organizations', { login: 'acme', admin: 'mona' });
  const python = spawn(join(home, 'bin/python'), [join(FOLDER, 'triage_test.py'), ...process.argv.slice(2)], {
    stdio: 'inherit',
    // No proxy of the developer's.
    env: { BASE_URL: `${admin.url}/api/v3`, MONA_TOKEN: mona.token, HUBOT_TOKEN: hubot.token },
  });
  const [code] = await once(python, 'exit');
  return code ?? 1;
});
