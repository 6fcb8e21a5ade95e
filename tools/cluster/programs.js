// Kafka and Dynoxide, fetched once into the user's cache. That needs Maven and Cargo.
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, createRunner } from '../external-programs.js';
import { KAFKA_VERSION } from './kafka-plan.js';

const DYNOXIDE_CRATE_VERSION = '3.2.0';

export const run = createRunner('Without Docker, the cluster');

export function dynoxideBinary() {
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

export function kafkaLibraries() {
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
