import { randomUUID } from 'node:crypto';
import {
  Api,
  Installation,
  openTestHost,
  seededRandom,
  testCluster,
  waitUntilReady,
  type Cleanup,
  type EngineProcesses,
} from '@crowsnest/testing';
import { Brokers } from './brokers';
import { ChaosRun, type ChaosOptions } from './chaos-run';
import { check, checkOutcomes } from './checker';
import { ClusterFaults } from './cluster-faults';
import { DynamoProxy } from './dynamo-proxy';
import { planFaults } from './fault-plan';
import { LoadGenerator } from './load-generator';
import { probeConsumers, probeProduct } from './progress-probe';
import { Replicas } from './replicas';

/** Three brokers and two replicas of each service leave little of a small machine for the load. */
const MAX_PAUSE_MS = 1_000;

export async function clusterChaos(
  options: ChaosOptions,
  engines: EngineProcesses,
  cleanup: Cleanup,
): Promise<boolean> {
  const { seed } = options;
  const run = new ChaosRun(seed);
  const proxy = await DynamoProxy.start(testCluster().dynamoEndpoint, seededRandom(seed), cleanup);
  const metricsToken = randomUUID();
  const installation = new Installation(cleanup, {
    DYNAMODB_ENDPOINT: proxy.url,
    CROWSNEST_METRICS_TOKEN: metricsToken,
  });
  const { bus, settings } = await openTestHost(cleanup, installation.environment);
  if (!settings.kafka) throw new Error('This needs Kafka');
  const brokers = new Brokers(engines.brokers, settings.kafka);
  const replicas = await Replicas.start(installation, cleanup);
  const { gateway, tickets } = replicas.services;
  const admin = new Api(gateway.balancer.url, installation.adminToken);
  await replicas.add(0);
  await waitUntilReady(admin);
  const load = await LoadGenerator.start(admin, { seed, bus, maxPauseMs: MAX_PAUSE_MS }, cleanup);

  const stores = { PostgreSQL: engines.postgres, Dynoxide: engines.dynamo };
  const targets = { admin, load, replicas, proxy, brokers, stores, probeProduct: probeProduct(bus, admin) };
  const plan = planFaults(new ClusterFaults(run, targets), options);
  const probe = probeConsumers(bus);
  for (const faults of plan.withOneReplica) await run.injectFaults(faults, probe);
  await replicas.add(1);
  await run.waitForProgress('a second replica of each service', probe);
  for (const faults of plan.withTwoReplicas) await run.injectFaults(faults, probe);
  await brokers.waitUntilInSync();

  const violations = await check(load);
  const outcomes = await checkOutcomes(
    admin,
    tickets.servers.map(({ api }) => api.as(metricsToken)),
    bus,
  );
  return run.report(load.requestLog.summary(), [...violations, ...outcomes]);
}
