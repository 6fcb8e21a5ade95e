// `npm run bench`.
import { ensureBuilt, ensureGithubSchemas } from './workspace.js';

ensureBuilt();
ensureGithubSchemas();
await import('../dist/apps/e2e/main.mjs');
