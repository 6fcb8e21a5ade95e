// Usage: node tools/format-sample.js NAME. Adds a data set of today's formats to those that every later release must
// open.
import { ensureBuilt, ensureGithubSchemas } from './workspace.js';

ensureBuilt();
ensureGithubSchemas();
const { Cleanup, writeFormatSample } = await import('../dist/apps/e2e/harness.mjs');
await Cleanup.around((cleanup) => writeFormatSample(process.argv[2], cleanup));
