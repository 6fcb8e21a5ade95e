// `npm start`. The server runs in this process, so that signals reach it.
import { ensureBuilt } from './workspace.js';

ensureBuilt(['cli', 'web']);
process.argv.splice(2, 0, 'up');
await import('../bin/crowsnest.js');
