// Prints the path of an archive of an empty PostgreSQL database, which it makes once for each version of PGlite.
// A first start unpacks that archive, because `initdb` takes PGlite several seconds and 700 MB.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { create } from 'tar';
import { root } from './workspace.js';

const { version } = JSON.parse(readFileSync(join(root, 'node_modules/@electric-sql/pglite/package.json'), 'utf8'));
const archive = join(root, `node_modules/.cache/crowsnest/empty-database-${version}.tgz`);

if (!existsSync(archive)) {
  // `initdb` records the machine's time zone.
  process.env.TZ = 'UTC';
  // Several builds may run at once, so each makes its own draft.
  const draft = `${archive}.${process.pid}`;
  mkdirSync(draft, { recursive: true });
  await (await PGlite.create(draft)).close();
  await create({ file: `${draft}.tgz`, cwd: draft, gzip: true, portable: true }, readdirSync(draft));
  renameSync(`${draft}.tgz`, archive);
  rmSync(draft, { recursive: true });
}
process.stdout.write(archive, () => process.exit(0));
