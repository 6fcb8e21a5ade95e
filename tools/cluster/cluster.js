import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findFreePorts } from '../ports.js';
import { planKafka } from './kafka-plan.js';

/**
 * Starts the real engines on loopback, and always stops them. `work` gets a `TestCluster` (see libs/testing), and a
 * function that crashes an engine that runs as a local process.
 */
export async function withCluster(work, { asProcesses = false } = {}) {
  const hasDocker = !asProcesses && spawnSync('docker', ['info'], { stdio: 'ignore', timeout: 20_000 }).status === 0;
  const engines = await import(hasDocker ? './containers.js' : './processes.js');
  console.error(`Starting Kafka, Dynoxide and PostgreSQL ${hasDocker ? 'in containers' : 'as local processes'}.`);

  const folder = mkdtempSync(join(tmpdir(), 'crowsnest-cluster-'));
  const stops = [];
  const stopAll = async () => {
    await Promise.all(stops.splice(0).map((stop) => stop()));
    rmSync(folder, { recursive: true, force: true });
  };
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopAll().then(() => process.exit(1)));

  try {
    const [dynamoPort, postgresPort, ...kafkaPorts] = await findFreePorts(8);
    const plan = planKafka(folder, kafkaPorts);
    await engines.startDynoxide(folder, dynamoPort, stops);
    const postgresUrl = await engines.startPostgres(postgresPort, stops);
    const kafka = await engines.startKafka(plan, stops);
    const ports = { Kafka: plan.ports.PLAIN, PostgreSQL: postgresPort, DynamoDB: dynamoPort };
    const crash = (engine, downMs) => engines.crash(ports[engine], downMs);
    return await work(
      {
        dynamoEndpoint: `http://127.0.0.1:${dynamoPort}`,
        postgresUrl,
        ...plan.forTests,
        ...kafka,
      },
      crash,
    );
  } finally {
    await stopAll();
  }
}
