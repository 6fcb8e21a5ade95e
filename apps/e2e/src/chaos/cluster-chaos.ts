import { randomUUID } from 'node:crypto';
import { eventMessage, type Bus } from '@crowsnest/bus';
import { cloudEvent, getConsumers, SERVICE_NAMES, TOPICS } from '@crowsnest/contracts';
import {
  Api,
  Installation,
  openTestHost,
  shuffled,
  testCluster,
  waitUntilReady,
  type Cleanup,
} from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import { ChaosRun, type ChaosOptions, type ProgressProbe } from './chaos-run';
import { check, checkOutcomes } from './checker';
import { DYNAMO_FAULTS, DynamoProxy } from './dynamo-proxy';
import { LoadGenerator } from './load-generator';
import { Replicas } from './replicas';

/** Kills an engine, and starts it again after a while. */
export type Crash = (engine: (typeof ENGINES)[number], downMs: number) => Promise<void>;

const ENGINES = ['Kafka', 'PostgreSQL', 'DynamoDB'] as const;
const FREEZE_MS = 13_000;

export async function clusterChaos({ seed, isShort }: ChaosOptions, crash: Crash, cleanup: Cleanup): Promise<boolean> {
  const run = new ChaosRun(seed);
  const { random } = run;
  const proxy = await DynamoProxy.start(testCluster().dynamoEndpoint, random, cleanup);
  const metricsToken = randomUUID();
  const installation = new Installation(cleanup, {
    DYNAMODB_ENDPOINT: proxy.url,
    CROWSNEST_METRICS_TOKEN: metricsToken,
  });
  const { bus } = await openTestHost(cleanup, installation.environment);
  const replicas = await Replicas.start(installation, cleanup);
  const { gateway, tickets, content, ingest } = replicas.services;
  const admin = new Api(gateway.balancer.url, installation.adminToken);
  await replicas.add(0);
  await waitUntilReady(admin);
  const load = await LoadGenerator.start(admin, seed, cleanup, bus);
  const injectFault = (what: string, inject: () => Promise<unknown>): Promise<void> =>
    run.injectFault(what, inject, createProgressProbe(bus));

  const killServices = async (count: number): Promise<void> => {
    for (let round = 0; round < (isShort ? 1 : 5); round++) {
      const kills = shuffled(SERVICE_NAMES, seed + round).map((name) => {
        const signal = (SERVICE_NAMES.indexOf(name) + round + count + seed) % 2 ? 'SIGTERM' : 'SIGKILL';
        const index = Math.floor(count * random());
        const inject = async (): Promise<void> => {
          const code = await replicas.restart(name, index, signal);
          if (signal === 'SIGTERM' && code !== 0) run.violations.push(`exit: ${name} ended with ${code} at SIGTERM`);
        };
        return { what: `${signal} to ${name}`, inject };
      });
      // The short form kills all services in one wave.
      for (const wave of isShort ? [kills] : kills.map((kill) => [kill])) {
        await injectFault(`${wave.map(({ what }) => what).join(', ')} (1 of ${count})`, () =>
          Promise.all(wave.map(({ inject }, place) => sleep(700 * place).then(inject))),
        );
      }
    }
  };
  await killServices(1);
  for (const fault of DYNAMO_FAULTS) {
    await injectFault(`DynamoDB with ${fault}`, async () => {
      [proxy.fault, proxy.injectedCount] = [fault, 0];
      for (let moment = 0; moment < (isShort ? 4 : 20); moment++) {
        await Promise.all([sleep(1_000), admin.tickets().catch(() => undefined)]);
        if (fault === 'lost replies') for (const { balancer } of [gateway, ingest, content]) balancer.cut();
      }
      proxy.fault = undefined;
      if (proxy.injectedCount === 0) run.violations.push(`idle: ${fault} was never injected`);
    });
  }
  await injectFault('a second replica of each service', () => replicas.add(1));
  await killServices(2);
  await injectFault('a tickets replica frozen past its session', async () => {
    const frozen = tickets.servers[Math.floor(2 * random())]?.program;
    frozen?.signal('SIGSTOP');
    await sleep(FREEZE_MS);
    frozen?.signal('SIGCONT');
  });
  for (const engine of ENGINES)
    await injectFault(`${engine} killed`, () => crash(engine, isShort ? 2_000 : 5_000 + 15_000 * random()));

  const violations = await check(load);
  const outcomes = await checkOutcomes(
    admin,
    tickets.servers.map(({ api }) => api.as(metricsToken)),
  );
  return run.report(load.requestLog.summary(), [...violations, ...outcomes]);
}

/** Quiet topics get events of an unknown type, which consumers pass over. */
function createProgressProbe(bus: Bus): ProgressProbe {
  const readers = Object.values(TOPICS).flatMap((topic) => getConsumers(topic).map((group) => ({ group, topic })));
  const backlogs = (): Promise<Awaited<ReturnType<Bus['getBacklog']>>[]> =>
    Promise.all(readers.map(({ group, topic }) => bus.getBacklog(group, topic)));
  return async () => {
    const probe = (): ReturnType<typeof eventMessage> =>
      eventMessage(
        cloudEvent('gateway', randomUUID(), {
          type: 'chaos.probe',
          time: new Date().toISOString(),
          subject: randomUUID(),
          data: {},
        }),
      );
    for (const topic of Object.values(TOPICS))
      if (topic !== TOPICS.workflowEvents) await bus.publish(topic, Array.from({ length: 12 }, probe));
    const before = await backlogs();
    return async () => {
      const now = await backlogs();
      return readers
        .filter((_, index) =>
          before[index]?.some(({ partition, end }) =>
            now[index]?.some((span) => span.partition === partition && span.position < end),
          ),
        )
        .map(({ group, topic }) => `${group} on ${topic}`);
    };
  };
}
