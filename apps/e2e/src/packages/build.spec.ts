import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Cleanup } from '@crowsnest/testing';
import { afterEach, expect, it } from 'vitest';
import { InstallSandbox } from './install-sandbox';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

it('a build after a version bump has the new version, although the sources are cached', async () => {
  const sandbox = new InstallSandbox(cleanup);
  const clone = sandbox.freshClone();
  symlinkSync(resolve('node_modules'), join(clone, 'node_modules'));
  const buildAndGetVersion = async () =>
    (await sandbox.shell('npm run build -- --projects=cli >&2 && node bin/crowsnest.js --version', clone)).trim();

  const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await buildAndGetVersion()).toBe(manifest.version);
  writeFileSync(join(clone, 'package.json'), JSON.stringify({ ...manifest, version: '99.0.0' }));
  expect(await buildAndGetVersion()).toBe('99.0.0');
});
