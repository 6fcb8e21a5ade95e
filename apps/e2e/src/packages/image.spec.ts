import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Cleanup, getImageInstructions, imageEnvironment } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { followDockerfile } from './image-steps';
import { getUserPath, INSTALL_MS, InstallSandbox } from './install-sandbox';
import { runSmokeTest } from './smoke-test';

const cleanup = new Cleanup();
const sandbox = new InstallSandbox(cleanup);
// With the folder of the base image's Node, the steps run on that.
const PATH = [process.env.TEST_IMAGE_NODE, getUserPath()].filter(Boolean).join(delimiter);
const PRIVATE_FILES = ['.env', 'apps/web/.env', 'backups/monday.backup'];
let stages;

beforeAll(async () => {
  const clone = sandbox.freshClone();
  for (const file of PRIVATE_FILES.map((name) => join(clone, name))) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, 'SECRET=1');
  }
  stages = await followDockerfile(sandbox, clone, { PATH, NX_SKIP_NX_CACHE: 'true' });
}, INSTALL_MS);
afterAll(() => cleanup.run());

describe("the Dockerfile's steps", () => {
  it('end in a working `up`, and reach nothing but the registry', async () => {
    const environment = imageEnvironment();
    environment.PATH = stages.image + environment.PATH.replace('$PATH', PATH);
    const command = ['ENTRYPOINT', 'CMD'].flatMap((name) => JSON.parse(getImageInstructions(name).at(-1)));
    await runSmokeTest(await sandbox.start(command, environment));
    expect(sandbox.networkAttempts()).toEqual([]);
  });

  it('leave out private files, sources and build tools', () => {
    const built = (file) => existsSync(join(stages.build, 'src', file));
    expect(['package.json', ...PRIVATE_FILES].filter(built)).toEqual(['package.json']);
    expect(readdirSync(join(stages.image, 'app')).sort()).toEqual([
      'LICENSE',
      'bin',
      'dist',
      'node_modules',
      'package.json',
    ]);
    const installed = (name) => existsSync(join(stages.image, 'app/node_modules', name));
    expect(['fastify', 'nx', 'typescript', 'react', 'vitest'].filter(installed)).toEqual(['fastify']);
  });

  it('name a user who is not root', () => {
    expect(getImageInstructions('USER').at(-1)).toMatch(/^[1-9]\d*:[1-9]\d*$/);
  });
});
