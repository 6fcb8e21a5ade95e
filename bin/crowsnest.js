#!/usr/bin/env node
import { existsSync } from 'node:fs';

const bundle = new URL('../dist/apps/cli/main.mjs', import.meta.url);
if (existsSync(bundle)) {
  await import(bundle.href);
} else {
  console.error('Crowsnest is not built yet. Run `npm run build`, or `npm start`.');
  process.exitCode = 1;
}
