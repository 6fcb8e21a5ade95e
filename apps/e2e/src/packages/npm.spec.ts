import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Cleanup } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { INSTALL_MS, InstallSandbox } from './install-sandbox';
import { runSmokeTest } from './smoke-test';

const cleanup = new Cleanup();
let sandbox;
beforeEach(() => void (sandbox = new InstallSandbox(cleanup)));
afterEach(() => cleanup.run());

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const withInstallScripts = (lockFile) =>
  Object.entries(readJson(lockFile).packages)
    .filter(([, { hasInstallScript }]) => hasInstallScript)
    .map(([path]) => path.split('node_modules/').at(-1));

async function expectToInstallAndRun(source) {
  const folder = sandbox.folder('empty');
  await sandbox.shell('npm install --prefix . "$SOURCE"', folder, { SOURCE: source });
  await runSmokeTest(await sandbox.start([join(folder, 'node_modules/.bin/crowsnest'), 'up']));

  const installed = join(folder, 'node_modules/crowsnest');
  const files = readdirSync(installed, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(installed, join(entry.parentPath, entry.name)));
  const needed = /^(bin\/|node_modules\/|dist\/apps\/(cli|web)\/.*(?<!\.map)$)/;
  expect(files.filter((file) => !needed.test(file)).sort()).toEqual(['LICENSE', 'README.md', 'package.json']);
  // Its script only looks for the add-on that it ships.
  expect(withInstallScripts(join(folder, 'package-lock.json'))).toEqual(['classic-level']);
  expect(sandbox.networkAttempts()).toEqual([]);
}

describe('the npm package', () => {
  it(
    'works when installed from a git URL',
    async () => {
      const clone = sandbox.freshClone();
      const commit = 'git -c user.name=test -c user.email=test@example.com -c commit.gpgSign=false commit -qm test';
      await sandbox.shell(`git init -q && git add . && ${commit}`, clone);
      await expectToInstallAndRun(`git+${pathToFileURL(clone)}`);
    },
    INSTALL_MS,
  );

  it(
    'works when packed in a clone that was never built',
    async () => {
      const clone = sandbox.freshClone();
      // The test above has installed the build tools from nothing.
      symlinkSync(resolve('node_modules'), join(clone, 'node_modules'));
      const [{ filename }] = JSON.parse(await sandbox.shell('npm pack --json', clone));
      await expectToInstallAndRun(join(clone, filename));
    },
    INSTALL_MS,
  );
});

describe('telemetry', () => {
  it('is switched off in the build tools, and every install script has been reviewed', () => {
    const { allowScripts, scarfSettings } = readJson('package.json');
    expect(allowScripts).toEqual(
      Object.fromEntries(withInstallScripts('package-lock.json').map((name) => [name, false])),
    );
    expect(scarfSettings).toEqual({ enabled: false });
    expect(readJson('nx.json')).toMatchObject({ analytics: false, neverConnectToCloud: true });
  });

  it.each(['fetch(url).catch(() => {})', 'try { require("http").get(url) } catch {}'])(
    'would be seen: %s',
    async (call) => {
      const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
      cleanup.add(() => server.close());
      await once(server, 'listening');
      const SCRIPT = `const url = 'http://127.0.0.1:${server.address().port}'; ${call}`;
      await sandbox.shell('node --eval "$SCRIPT"', sandbox.folder('empty'), { SCRIPT });
      expect(sandbox.networkAttempts()).toEqual([expect.stringContaining('connect 127.0.0.1')]);
    },
  );
});
