// The engines as local processes. They need PostgreSQL and Java 17.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createUnprivilegedFolder } from '../servers.js';
import { startEngine } from './engine-process.js';
import { dynoxideBinary, run } from './programs.js';

export { startKafka } from './kafka-processes.js';

export function startDynoxide(folder, port, stops) {
  const args = ['serve', '--host', '127.0.0.1', '--port', port, '--db-path', join(folder, 'dynoxide.sqlite')];
  return startEngine(dynoxideBinary(), args, port, join(folder, 'dynoxide.log'), stops);
}

export async function startPostgres(port, stops) {
  const { folder, user } = createUnprivilegedFolder('crowsnest-postgres-');
  const data = join(folder, 'data');
  run(
    postgresProgram('initdb'),
    ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'],
    {},
    { ...user, cwd: folder },
  );
  const args = ['-D', data, '-p', port, '-h', '127.0.0.1', '-k', folder, '-c', 'max_connections=200'];
  const own = [];
  stops.push(() => Promise.all(own.map((stop) => stop())).then(() => rmSync(folder, { recursive: true, force: true })));
  const engine = await startEngine(postgresProgram('postgres'), args, port, join(folder, 'log'), own, {
    ...user,
    cwd: folder,
    killSignal: 'SIGQUIT',
  });
  return { url: `postgres://postgres@127.0.0.1:${port}`, engine };
}

/** Debian does not put PostgreSQL's programs on the PATH. */
function postgresProgram(name) {
  const home = '/usr/lib/postgresql';
  const [newest] = existsSync(home)
    ? readdirSync(home)
        .filter((version) => existsSync(join(home, version, 'bin', name)))
        .sort((a, b) => b - a)
    : [];
  return newest ? join(home, newest, 'bin', name) : name;
}
