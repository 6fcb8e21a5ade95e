import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Database } from '@crowsnest/momentum';
import { createLogger, openEngines } from '@crowsnest/platform';
import { readSettings } from '@crowsnest/settings';
import { Cleanup, createTempFolder } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { ExitCode } from '../output/cli-error';
import { toJsonLine, verifyArchive } from './archive';
import { restore } from './restore';
import { listStores, readFormatRecord } from './tables';
import { runWithCleanup } from './with-cleanup';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

// A released archive, which is never written again.
const archive = readFileSync('apps/e2e/formats/1/archive.ndjson.gz');
const edited = (edit) => gzipSync(edit(gunzipSync(archive).toString()));

function withNewChecksum(text) {
  const body = text.slice(0, text.lastIndexOf('{"kind":"end"'));
  return `${body}{"kind":"end","sha256":"${createHash('sha256').update(body).digest('hex')}"}\n`;
}

describe('restore', () => {
  it.each([
    ['cut short', () => archive.subarray(0, -200), /is damaged/],
    ['changed', () => edited((text) => text.replace('A typo', 'A tipo')), /checksum does not match/],
    ['without its end', () => edited((text) => text.replace(/.*\n$/, '')), /it is cut short/],
    ['newer', () => edited((text) => text.replace('"format":1', '"format":2')), /has format 2/],
    [
      'of a newer store',
      () => edited((text) => withNewChecksum(text.replace('"tickets":1', '"tickets":99'))),
      /tickets has format 99/,
    ],
    ['not an archive', () => 'date,repo,stars', /is not a Crowsnest archive/],
    ['empty', () => '', /is not a Crowsnest archive/],
  ])('writes nothing from a file that is %s', async (_, getContents, message) => {
    const folder = createTempFolder(cleanup);
    const [file, dataDir] = [join(folder, 'a backup.gz'), join(folder, 'data')];
    writeFileSync(file, getContents());
    const settings = readSettings({ CROWSNEST_DATA_DIR: dataDir });

    const restoring = runWithCleanup((opened) => restore(file, settings, opened, () => undefined));
    await expect(restoring).rejects.toMatchObject({
      exitCode: ExitCode.failed,
      message: expect.stringMatching(message),
    });
    expect(existsSync(dataDir)).toBe(false);
  });
});

describe('restore into a database that another application uses', () => {
  let file, settings;
  beforeEach(async () => {
    const dataDir = createTempFolder(cleanup);
    [file, settings] = [join(dataDir, 'a backup.gz'), readSettings({ CROWSNEST_DATA_DIR: dataDir })];
  });

  const run = () => Cleanup.around((opened) => restore(file, settings, opened, () => undefined));
  async function query(text) {
    const database = await Database.openWithoutMigrating(settings);
    return database.asService((sql) => sql.query(text)).finally(() => database.close());
  }

  it("leaves out that application's part of an old archive, and leaves its tables alone", async () => {
    const foreign = [
      { kind: 'rows', table: 'orders', rows: [{ id: 1 }, { id: 2 }] },
      { kind: 'rows', table: 'Not Here', rows: [{ id: 1 }] },
      { kind: 'sequence', name: 'orders_id_seq', value: '2' },
    ];
    writeFileSync(file, archive);
    const { counts } = await verifyArchive(file);
    const lines = foreign.map(toJsonLine).join('');
    writeFileSync(
      file,
      edited((text) => withNewChecksum(text.replace('\n', `\n${lines}`))),
    );
    await query('CREATE TABLE orders (id serial); INSERT INTO orders DEFAULT VALUES');

    expect(await run()).toMatchObject({
      counts,
      leftOut: { tables: ['orders', 'Not Here'], sequences: ['orders_id_seq'], rows: 3 },
    });
    expect(
      await query("SELECT id, nextval('orders_id_seq') AS next, EXISTS (SELECT FROM radars) AS restored FROM orders"),
    ).toEqual([{ id: 1, next: 2, restored: true }]);
  });

  it("names the table if an old archive has that application's rows under one of our names", async () => {
    const line = toJsonLine({ kind: 'rows', table: 'users', rows: [{ id: 1 }] });
    writeFileSync(
      file,
      edited((text) => withNewChecksum(text.replace('\n', `\n${line}`))),
    );
    await expect(run()).rejects.toMatchObject({
      name: 'SetupError',
      message: expect.stringContaining("refuses the archive's rows of the table users"),
    });
  });

  it('refuses a name clash, and leaves no store marked as being restored', async () => {
    writeFileSync(file, archive);
    await query('CREATE TABLE releases (id int)');
    await expect(run()).rejects.toMatchObject({
      name: 'SetupError',
      message: expect.stringContaining('already has releases, which Crowsnest did not create'),
    });
    const { dynamo } = await openEngines(settings, createLogger('silent'), cleanup);
    expect(await Promise.all(listStores(dynamo).map((store) => readFormatRecord(dynamo, store)))).toEqual(
      listStores(dynamo).map(() => undefined),
    );
  });
});
