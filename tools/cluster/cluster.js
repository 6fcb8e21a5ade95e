import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findFreePorts } from '../ports.js';
import { planKafka } from './kafka-plan.js';
import { startThreeBrokers } from './kafka-processes.js';

/** Starts the real engines on loopback, and always stops them. `work` gets a `TestCluster` (see libs/testing). */
export async function withCluster(work) {
  const hasDocker = spawnSync('docker', ['info'], { stdio: 'ignore', timeout: 20_000 }).status === 0;
  const engines = await import(hasDocker ? './containers.js' : './processes.js');
  console.error(`Starting Kafka, Dynoxide and PostgreSQL ${hasDocker ? 'in containers' : 'as local processes'}.`);
  return withFolder(async (folder, stops) => {
    const { addresses } = await startStores(engines, folder, stops);
    const plan = planKafka(folder, await findFreePorts(6));
    return work({ ...addresses, ...plan.forTests, ...(await engines.startKafka(plan, stops)) });
  });
}

/**
 * Like `withCluster`, but with three plaintext Kafka brokers, and always as local processes. `work` also gets the
 * `EngineProcesses` (see libs/testing).
 */
export async function withThreeBrokers(work) {
  console.error('Starting three Kafka brokers, Dynoxide and PostgreSQL as local processes.');
  return withFolder(async (folder, stops) => {
    const { addresses, dynamo, postgres } = await startStores(await import('./processes.js'), folder, stops);
    const { broker, processes } = await startThreeBrokers(folder, stops);
    return work({ ...addresses, broker }, { dynamo, postgres, brokers: processes });
  });
}

async function startStores(engines, folder, stops) {
  const [dynamoPort, postgresPort] = await findFreePorts(2);
  const dynamo = await engines.startDynoxide(folder, dynamoPort, stops);
  const { url: postgresUrl, engine: postgres } = await engines.startPostgres(postgresPort, stops);
  return { addresses: { dynamoEndpoint: `http://127.0.0.1:${dynamoPort}`, postgresUrl }, dynamo, postgres };
}

/** `work` gets a temporary folder, and a list to which it adds a function that stops each engine. */
async function withFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'crowsnest-cluster-'));
  const stops = [];
  const stopAll = async () => {
    await Promise.all(stops.splice(0).map((stop) => stop()));
    rmSync(folder, { recursive: true, force: true });
  };
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopAll().then(() => process.exit(1)));
  try {
    return await work(folder, stops);
  } finally {
    await stopAll();
  }
}
