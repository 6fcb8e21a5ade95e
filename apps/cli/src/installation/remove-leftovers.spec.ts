import { mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lockFolder } from '@crowsnest/embedded';
import { Cleanup, createTempFolder } from '@crowsnest/testing';
import { afterEach, expect, it } from 'vitest';
import { removeLeftovers } from './remove-leftovers';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

it('removes what dead processes left, and nothing that is in use or belongs to others', async () => {
  const parent = createTempFolder(cleanup);
  const create = (name, files, hoursAgo = 2) => {
    const [folder, time] = [join(parent, name), new Date(Date.now() - hoursAgo * 3_600_000)];
    mkdirSync(folder);
    for (const file of files) writeFileSync(join(folder, file), 'text');
    for (const file of [...files, '']) utimesSync(join(folder, file), time, time);
    return folder;
  };
  create('crowsnest-backup-dead00', ['rows']);
  create('crowsnest-import-dead00', ['upload.csv']);
  create('crowsnest-demo-dead00', ['demo', 'format'], 0);
  writeFileSync(join(parent, 'crowsnest-unlinked-0'), '');

  create('crowsnest-import-recent', ['upload.csv'], 0);
  create('crowsnest-backup-monday', ['archive.gz']);
  create('crowsnest-demo-mydata', ['format']);
  create('crowsnest-demo-starts', ['demo']);
  const lock = await lockFolder(create('crowsnest-demo-living', ['demo', 'format']));
  cleanup.add(() => lock.release());
  symlinkSync(create('elsewhere', ['rows']), join(parent, 'crowsnest-backup-linked'));
  const kept = readdirSync(parent).filter((name) => !/dead00|unlinked/.test(name));

  await removeLeftovers(parent);
  expect(readdirSync(parent)).toEqual(kept);
  expect(readdirSync(join(parent, 'elsewhere'))).toEqual(['rows']);
});
