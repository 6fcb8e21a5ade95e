import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, utimesSync, watch, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { Cleanup, createTempFolder, eventually, Installation } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { FORMATS_FOLDER } from './format-sample';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

describe('the temporary folder', () => {
  it('is empty at the start that follows a kill during an import and a backup', async () => {
    const TMPDIR = createTempFolder(cleanup);
    const installation = new Installation(cleanup, { TMPDIR });
    const { api, program } = await installation.up();
    const watcher = watch(TMPDIR);
    cleanup.add(() => watcher.close());
    const names = new Set();
    watcher.on('change', (_, name) => names.add(name).size === 2 && program.signal('SIGKILL'));

    const headers = { authorization: `Bearer ${api.token}` };
    const upload = request(`${api.url}/api/v1/star-metrics/import`, { method: 'POST', headers });
    upload.on('error', () => undefined).write('date,repo,stars\n');
    await eventually(() => expect(names.size).toBe(1));
    await api.get('/api/v1/backup').catch(() => undefined);
    await program.finished;

    await installation.up();
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});

describe('a half-written archive', () => {
  const archive = readFileSync(join(FORMATS_FOLDER, '1', 'archive.ndjson.gz'));

  it('is private, and is removed at an interrupt or by the next backup, unless it may still be written', async () => {
    let isStalling = true;
    const server = createServer((_, response) => (isStalling ? response.write(archive) : response.end(archive)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    cleanup.add(() => server.close());
    const CROWSNEST_URL = `http://127.0.0.1:${server.address().port}`;
    const installation = new Installation(cleanup, { CROWSNEST_URL, CROWSNEST_TOKEN: 'token' });
    const folder = createTempFolder(cleanup);
    const startBackup = async (name) => {
      const program = installation.spawn(['backup', join(folder, name)]);
      const findPartial = () => readdirSync(folder).find((file) => file.startsWith(name));
      await eventually(() => expect(findPartial()).toBeDefined());
      return { program, partial: findPartial() };
    };
    const [running, killed, interrupted] = await Promise.all(['running', 'killed', 'interrupted'].map(startBackup));
    expect(statSync(join(folder, running.partial)).mode & 0o777).toBe(0o600);
    await killed.program.stop('SIGKILL');
    await interrupted.program.stop('SIGINT');
    expect(readdirSync(folder)).toEqual([killed.partial, running.partial]);

    const { pid } = killed.program;
    for (const [name, contents, daysAgo] of [
      [`other-host-today.${pid}-0123456789ab.partial`, archive, 0],
      [`other-host-earlier.${pid}-0123456789ab.partial`, archive, 2],
      [`first-release.${pid}.partial`, archive.subarray(0, -200), 2],
      [`video.${pid}.partial`, 'not an archive', 2],
    ]) {
      const time = new Date(Date.now() - daysAgo * 86_400_000);
      writeFileSync(join(folder, name), contents);
      utimesSync(join(folder, name), time, time);
    }
    isStalling = false;
    expect(await installation.run(['backup', join(folder, 'next')])).toMatchObject({ code: 0 });
    expect(readdirSync(folder).map((name) => name.split('.')[0])).toEqual([
      'next',
      'other-host-today',
      'running',
      'video',
    ]);
  });
});
