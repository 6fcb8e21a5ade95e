// `npm start`. The server runs in this very process, so that signals reach it.
import { ensureBuilt } from './workspace.js';

ensureBuilt();
process.argv.splice(2, 0, 'up');
await import('../bin/crowsnest.js');
