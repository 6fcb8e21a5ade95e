// `npm run bench`.
import { ensureBuilt } from './workspace.js';

ensureBuilt();
await import('../dist/apps/e2e/main.mjs');
