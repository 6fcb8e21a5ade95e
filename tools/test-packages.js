// `npm run test:packages`: the npm package, the Dockerfile and the compose file. Arguments go to Vitest.
import { runVitest } from './vitest.js';
import { ensureBuilt } from './workspace.js';

ensureBuilt();
process.exitCode = await runVitest(process.argv.slice(2), { TEST_PACKAGES: 'true' });
