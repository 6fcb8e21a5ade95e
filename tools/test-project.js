// Usage: node tools/test-project.js PROJECT_ROOT [Jest's flags]
// The command behind Nx's `test` target. Nx has already built what the project's tests need.
import { runJest } from './jest.js';

const [projectRoot, ...flags] = process.argv.slice(2);
process.exitCode = await runJest([`${projectRoot}/src/`, '--passWithNoTests', ...flags]);
