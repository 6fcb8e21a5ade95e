// `npm test`: every suite, on the embedded engines. Arguments go to Jest.
import { runJest } from './jest.js';
import { ensureBuilt } from './workspace.js';

ensureBuilt();
process.exitCode = await runJest(process.argv.slice(2));
