// `npm run test:schema`: Schemathesis against a built `crowsnest up`. Arguments go to Schemathesis.
import { join } from 'node:path';
import { findFreePorts } from './ports.js';
import { ensureSchemathesis } from './schema/schemathesis.js';
import { ensureBuilt, ensureGithubSchemas, root } from './workspace.js';

ensureBuilt();
ensureGithubSchemas();
const { runSchemathesis } = await import('../dist/apps/e2e/harness.mjs');
const [port] = await findFreePorts(1);
const problems = await runSchemathesis({
  program: ensureSchemathesis(),
  tools: join(root, 'tools/schema'),
  port,
  seed: Number(process.env.TEST_SEED ?? 1),
  args: process.argv.slice(2),
});
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
