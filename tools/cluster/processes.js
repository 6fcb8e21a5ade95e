// The engines as local processes. They need Java 17, Maven and Cargo, and are fetched once into the user's cache.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { KAFKA_VERSION } from './kafka-plan.js';
import { isListening } from './ports.js';

const DYNOXIDE_CRATE_VERSION = '3.2.0';
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'crowsnest');

export async function startDynoxide(folder, port, stops) {
  const args = ['serve', '--host', '127.0.0.1', '--port', port, '--db-path', join(folder, 'dynoxide.sqlite')];
  await startServer(dynoxideBinary(), args, port, join(folder, 'dynoxide.log'), stops);
}

/** Returns the command of Kafka's own console producer. */
export async function startKafka(plan, stops) {
  const classPath = ['-cp', join(kafkaLibraries(), '*')];
  const config = join(plan.folder, 'server.properties');
  writeFileSync(config, plan.properties('127.0.0.1', plan.folder));
  run('java', [...classPath, 'kafka.tools.StorageTool', 'format', '--config', config, ...plan.formatArguments]);
  const args = ['-Xmx512m', ...classPath, 'kafka.Kafka', config];
  await startServer('java', args, plan.ports.PLAIN, join(plan.folder, 'kafka.log'), stops);
  return ['java', '-XX:TieredStopAtLevel=1', ...classPath, 'org.apache.kafka.tools.ConsoleProducer'];
}

function dynoxideBinary() {
  const home = join(CACHE, `dynoxide-${DYNOXIDE_CRATE_VERSION}`);
  const binary = join(home, 'bin', 'dynoxide');
  if (existsSync(binary)) return binary;

  console.error('Building Dynoxide. This takes a few minutes, once.');
  const install = `install dynoxide-rs --version ${DYNOXIDE_CRATE_VERSION} --locked --no-default-features`;
  run('cargo', [...install.split(' '), '--features', 'native-sqlite,http-server,cli', '--root', home], {
    CARGO_PROFILE_RELEASE_LTO: 'false',
    CARGO_PROFILE_RELEASE_CODEGEN_UNITS: '16',
    CARGO_PROFILE_RELEASE_OPT_LEVEL: '1',
  });
  return binary;
}

function kafkaLibraries() {
  const home = join(CACHE, `kafka-${KAFKA_VERSION}`);
  const libraries = join(home, 'libs');
  if (existsSync(libraries)) return libraries;

  console.error('Fetching Kafka with Maven, once.');
  const coordinates = (group, artifact, version) =>
    `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
  const dependencies = ['kafka_2.13', 'kafka-tools']
    .map((artifact) => `<dependency>${coordinates('org.apache.kafka', artifact, KAFKA_VERSION)}</dependency>`)
    .join('');
  const pom = join(home, 'pom.xml');
  mkdirSync(home, { recursive: true });
  writeFileSync(
    pom,
    `<project><modelVersion>4.0.0</modelVersion>${coordinates('crowsnest', 'kafka', 1)}<dependencies>${dependencies}</dependencies></project>`,
  );
  run('mvn', ['-q', '-B', '-f', pom, 'dependency:copy-dependencies', `-DoutputDirectory=${libraries}.partial`]);
  renameSync(`${libraries}.partial`, libraries);
  return libraries;
}

function run(command, args, environment = {}) {
  const { status, error, stdout, stderr } = spawnSync(command, args, { env: { ...process.env, ...environment } });
  if (error) throw new Error(`Without Docker, the cluster needs ${command}: ${error.message}`);
  if (status !== 0) throw new Error(`${command} failed:\n${stdout}${stderr}`);
}

async function startServer(command, args, port, logFile, stops) {
  const log = openSync(logFile, 'w');
  const server = spawn(command, args, { stdio: ['ignore', log, log] });
  const exited = once(server, 'exit');
  stops.push(() => {
    server.kill('SIGKILL');
    return exited;
  });
  for (let waits = 0; waits < 480 && server.exitCode === null; waits++) {
    if (await isListening(port)) return;
    await delay(250);
  }
  throw new Error(`${command} did not start:\n${readFileSync(logFile, 'utf8')}`);
}
