// `npm test` runs every project's tests through Nx, on the embedded engines.
// With arguments, such as `npm test -- apps/tickets -t rename`, it passes them to one uncached run of Vitest.
import { runVitest } from './vitest.js';
import { ensureBuilt, runTarget } from './workspace.js';

const args = process.argv.slice(2);
if (args.length === 0) {
  // Tests spend part of their time waiting, so four projects at a time keep two cores busy.
  runTarget('test', ['--parallel=4']);
} else {
  ensureBuilt();
  process.exitCode = await runVitest(args);
}
