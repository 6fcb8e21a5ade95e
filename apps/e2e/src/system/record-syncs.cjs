// Preloaded into every thread of a server under test. It records what a power cut would leave of the embedded
// PostgreSQL, in the folder that TEST_SYNC_FOLDER names:
// - `synced/ID` holds a file's contents at its last sync, and is empty for a folder that was synced.
// - While `broken` exists there, every sync fails as on a faulty disk.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { join } = require('node:path');

const folder = process.env.TEST_SYNC_FOLDER;
const { fsyncSync, openSync } = fs;
const { open } = fs.promises;
const pathsByDescriptor = new Map();

function record(path) {
  if (fs.existsSync(join(folder, 'broken'))) throw Object.assign(new Error('EIO: i/o error, fsync'), { code: 'EIO' });
  const stats = fs.statSync(path, { bigint: true });
  // The id survives a rename. It is written in one step, because the test kills the server.
  const draft = join(folder, 'draft');
  fs.writeFileSync(draft, stats.isFile() ? fs.readFileSync(path) : '');
  fs.renameSync(draft, join(folder, 'synced', `${stats.ino}-${stats.birthtimeNs}`));
}

fs.openSync = (path, ...rest) => {
  const descriptor = openSync(path, ...rest);
  pathsByDescriptor.set(descriptor, String(path));
  return descriptor;
};
fs.fsyncSync = (descriptor) => {
  const path = pathsByDescriptor.get(descriptor);
  if (path?.includes('postgres')) record(path);
  fsyncSync(descriptor);
};
fs.promises.open = async (path, ...rest) => {
  const handle = await open(path, ...rest);
  const sync = handle.sync.bind(handle);
  return Object.assign(handle, { sync: () => sync().then(() => record(path)) });
};
syncBuiltinESMExports();
