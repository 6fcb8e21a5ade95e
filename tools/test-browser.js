// `npm run test:browser`: the web app in Chromium, against the built product. Arguments go to Playwright.
import { spawnSync } from 'node:child_process';
import { getBinPath, ensureBuilt, ensureGithubSchemas, root } from './workspace.js';

ensureBuilt();
ensureGithubSchemas();
const args = [getBinPath('@playwright/test'), 'test', '--config', 'apps/e2e/browser', ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, args, { cwd: root, stdio: 'inherit' }).status ?? 1;
