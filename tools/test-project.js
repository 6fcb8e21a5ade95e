// Usage: node tools/test-project.js PROJECT_ROOT [Vitest's flags]
// The command behind Nx's `test` target. Nx has already built what the project's tests need.
import { runVitest } from './vitest.js';

const [projectRoot, ...flags] = process.argv.slice(2);
process.exitCode = await runVitest([`${projectRoot}/src/`, '--passWithNoTests', ...flags]);
