import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { readSettings } from '@crowsnest/settings';
import { Cleanup, createTempFolder } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from '@jest/globals';
import { ExitCode } from '../output/cli-error';
import { restore } from './restore';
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
