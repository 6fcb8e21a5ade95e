// A build of the first release, for the benchmark and for the tests of upgrades. It needs this repository's history.
import { join } from 'node:path';
import { createRunner, installOnce } from './external-programs.js';

const COMMIT = '622c34d';

/** Returns the path of its `crowsnest` command. */
export function installFirstRelease() {
  const run = createRunner('Building the first release');
  const home = installOnce(`release-${COMMIT}`, (folder) => {
    const archive = join(folder, 'source.tar');
    run('git', ['archive', '--output', archive, COMMIT]);
    run('tar', ['-xf', archive, '-C', folder]);
    run('npm', ['run', 'build'], {}, { cwd: folder });
  });
  return join(home, 'bin/crowsnest.js');
}
