import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Cleanup, createTempFolder, eventually, Installation, waitUntilReady } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
let dataDir, syncFolder, installation;
beforeEach(() => {
  [dataDir, syncFolder] = [createTempFolder(cleanup), createTempFolder(cleanup)];
  mkdirSync(join(syncFolder, 'synced'));
  installation = new Installation(cleanup, {
    CROWSNEST_DATA_DIR: dataDir,
    TEST_SYNC_FOLDER: syncFolder,
    NODE_OPTIONS: `--require ${JSON.stringify(resolve('apps/e2e/src/system/record-syncs.cjs'))}`,
  });
});
afterEach(() => cleanup.run());

const listDatabase = () =>
  ['', ...readdirSync(join(dataDir, 'postgres'), { recursive: true })].map((name) => join(dataDir, 'postgres', name));
const listRadars = async (api) => (await api.all('/api/v1/radars')).map(({ name }) => name).sort();

function getSyncedCopy(path) {
  const { ino, birthtimeNs } = statSync(path, { bigint: true });
  return join(syncFolder, 'synced', `${ino}-${birthtimeNs}`);
}

/** Every file goes back to what it held at its last sync, or to nothing. */
async function cutPower({ program }) {
  await program.stop('SIGKILL');
  for (const path of listDatabase().filter((path) => statSync(path).isFile()))
    writeFileSync(path, existsSync(getSyncedCopy(path)) ? readFileSync(getSyncedCopy(path)) : '');
}

describe('the embedded PostgreSQL', () => {
  it('keeps every commit through a power cut that follows its creation, and syncs when it recovers', async () => {
    const first = await installation.up();
    const folders = [dataDir, ...listDatabase().filter((path) => statSync(path).isDirectory())];
    expect(folders.filter((path) => !existsSync(getSyncedCopy(path)))).toEqual([]);
    for (const name of ['a', 'b', 'c']) expect((await first.api.post('/api/v1/radars', { name })).status).toBe(201);
    await cutPower(first);

    // After a mere crash, what the files hold may still be only in the operating system's cache.
    const tableFiles = listDatabase().filter((path) => /base.\d+.\d+$/.test(path));
    expect(tableFiles.length).toBeGreaterThan(100);
    for (const path of tableFiles) rmSync(getSyncedCopy(path), { force: true });
    const second = await installation.up();
    expect(await listRadars(second.api)).toEqual(['a', 'b', 'c']);
    expect(tableFiles.filter((path) => existsSync(path) && !existsSync(getSyncedCopy(path)))).toEqual([]);
  });

  it('does not acknowledge a commit that it cannot sync, says why, and recovers with the disk', async () => {
    const { api, program } = await installation.up();
    await api.post('/api/v1/radars', { name: 'before' });

    writeFileSync(join(syncFolder, 'broken'), '');
    expect((await api.post('/api/v1/radars', { name: 'unknown' })).status).toBe(503);
    await eventually(() =>
      expect(program.stdout + program.stderr).toMatch(/embedded PostgreSQL has stopped: could not fsync .*I\/O error/),
    );
    expect((await api.report({ repo: 'acme/api', status: 'failure' })).status).toBe(202);

    rmSync(join(syncFolder, 'broken'));
    await waitUntilReady(api);
    expect((await api.post('/api/v1/radars', { name: 'after' })).status).toBe(201);
    expect(await listRadars(api)).toEqual(expect.arrayContaining(['after', 'before']));
    expect(await program.stop('SIGTERM')).toMatchObject({ code: 0 });
  });
});
