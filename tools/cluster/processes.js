// The engines as local processes. They need PostgreSQL and Java 17.
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { startServer, createUnprivilegedFolder } from '../servers.js';
import { dynoxideBinary, kafkaLibraries, run } from './programs.js';

/** The running engines, by port. */
const running = new Map();

export async function crash(port, downMs) {
  const { kill, start } = running.get(port);
  await kill();
  await delay(downMs);
  await start();
}

export async function startDynoxide(folder, port, stops) {
  const args = ['serve', '--host', '127.0.0.1', '--port', port, '--db-path', join(folder, 'dynoxide.sqlite')];
  await startEngine(dynoxideBinary(), args, port, join(folder, 'dynoxide.log'), stops);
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
  await startEngine(postgresProgram('postgres'), args, port, join(folder, 'log'), own, {
    ...user,
    cwd: folder,
    killSignal: 'SIGQUIT',
  });
  return `postgres://postgres@127.0.0.1:${port}`;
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

/** Returns the broker's address, and the command of Kafka's own console producer. */
export async function startKafka(plan, stops) {
  const classPath = ['-cp', join(kafkaLibraries(), '*')];
  const config = join(plan.folder, 'server.properties');
  writeFileSync(config, plan.properties('127.0.0.1', plan.folder));
  run('java', [...classPath, 'kafka.tools.StorageTool', 'format', '--config', config, ...plan.formatArguments]);
  const args = ['-Xmx512m', ...classPath, 'kafka.Kafka', config];
  await startEngine('java', args, plan.ports.PLAIN, join(plan.folder, 'kafka.log'), stops);
  const broker = `127.0.0.1:${plan.ports.PLAIN}`;
  const consoleProducer = ['org.apache.kafka.tools.ConsoleProducer', '--bootstrap-server', broker];
  return { broker, consoleProducer: ['java', '-XX:TieredStopAtLevel=1', ...classPath, ...consoleProducer] };
}

async function startEngine(command, args, port, logFile, stops, options) {
  const kill = await startServer(command, args, port, logFile, stops, options);
  running.set(port, { kill, start: () => startEngine(command, args, port, logFile, stops, options) });
}
