// The peers, installed once into the user's cache. That needs Debian or Ubuntu, Python and micromamba.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installOnce, installPythonPackages, createRunner } from '../external-programs.js';

const ALERTA = '9.1.0';
const GITEA = '1.25.5';
const ALERTMANAGER = 'usr/bin/prometheus-alertmanager';
const DEBIAN_PACKAGES = ['prometheus-alertmanager', 'pgbouncer', 'libc-ares2', 'libevent-2.1-7'];

export const run = createRunner('--peers');

export function installPeers() {
  const alerta = installOnce(`alerta-${ALERTA}`, (home) =>
    installPythonPackages(home, run, [`alerta-server==${ALERTA}`, 'gunicorn==27.0.1', 'psycopg2-binary']),
  );
  const gitea = installOnce(`gitea-${GITEA}`, (home) =>
    run('micromamba', ['create', '-y', '-q', '-p', join(home, 'conda'), '-c', 'conda-forge', `gitea=${GITEA}`]),
  );
  // Unpacked, since installing them would start servers.
  const debian = installOnce('alertmanager-and-pgbouncer', (home) => {
    run('apt-get', ['download', '-qq', ...DEBIAN_PACKAGES], {}, { cwd: home });
    for (const file of readdirSync(home)) run('dpkg', ['-x', join(home, file), home]);
    relocate(join(home, ALERTMANAGER));
  });
  const [architecture] = readdirSync(join(debian, 'usr/lib')).filter((name) => name.includes('-linux-'));
  return {
    gunicorn: join(alerta, 'bin/gunicorn'),
    gitea: join(gitea, 'conda/bin/gitea'),
    debianRoot: debian,
    alertmanager: join(debian, ALERTMANAGER),
    pgbouncer: join(debian, 'usr/sbin/pgbouncer'),
    libraries: join(debian, 'usr/lib', architecture),
  };
}

/**
 * Debian's build has no flag for where its templates are. A path of the same length makes it look in its working
 * folder.
 */
function relocate(program) {
  const bytes = readFileSync(program, 'latin1');
  writeFileSync(program, bytes.replaceAll('/usr/share/prometheus/', 'usr//share/prometheus/'), 'latin1');
}
