import { chromiumOptions } from '../../../dist/apps/e2e/harness.mjs';

// A guard against hangs, not a measure of speed.
const timeoutMs = Number(process.env.TEST_TIMEOUT_MS ?? 60_000);

export default {
  timeout: 360_000,
  expect: { timeout: timeoutMs },
  workers: 2,
  reporter: 'list',
  outputDir: '../../../test-results',
  build: { external: ['**/dist/**'] },
  use: { launchOptions: chromiumOptions(), actionTimeout: timeoutMs, screenshot: 'only-on-failure' },
};
