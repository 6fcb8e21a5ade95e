import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, eventually, FakeReceiver, recordTopic, type Api } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import { chunk } from 'es-toolkit';
import { AllServicesFixture } from '../cross-service/all-services-fixture';
import { CapacityMeter } from './capacity-meter';
import { buildFailure, getRepoName, waitUntilIdle } from './failures';
import { expectEqual } from './load';

/** The cost of one run. */
export interface Cost {
  readonly name: string;
  /** This kind's share of all runs in the assumed fleet. */
  readonly share: number;
  readonly readUnits: number;
  /** By table or index, and partition key. */
  readonly writeUnits: ReadonlyMap<string, number>;
  readonly busBytes: number;
}

const REPOS = Array.from({ length: 500 }, (_, number) => getRepoName(number));
const WORKFLOWS = ['CI', 'Lint', 'Release'];
/** Runs that are sent first, so that each repository's state has a typical size. */
const EARLIER_RUNS = 21;
/** A consumer that keeps up gets small batches, which share fewer writes. */
const PER_BATCH = 10;
const BETWEEN_BATCHES_MS = 100;

/** In this order, each repository gets one run of each. */
const STEPS = [
  { name: 'passes', status: 'success', share: 0.9, messages: 0 },
  { name: 'opens the first ticket', status: 'failure', share: 0, messages: 1 },
  { name: 'fails again', status: 'failure', share: 0.06, messages: 0 },
  { name: 'fixes it', status: 'success', share: 0.02, messages: 1 },
  { name: 'reopens it', status: 'failure', share: 0.02, messages: 1 },
];

/** Counts everything that a run causes in all services, with `autoResolve` on and one channel. */
export function measureCosts(): Promise<Cost[]> {
  return Cleanup.around(async (cleanup) => {
    const { api, host } = await AllServicesFixture.open(cleanup);
    const receiver = await FakeReceiver.start(cleanup);
    expectEqual('A rule', (await api.send('PATCH', '/api/v1/policy', { autoResolve: true })).status, 200);
    expectEqual('A channel', (await api.post('/api/v1/channels', { kind: 'webhook', url: receiver.url })).status, 201);
    for (let run = 0; run < EARLIER_RUNS; run++) await report(api, REPOS, 'success', WORKFLOWS[run % WORKFLOWS.length]);
    await waitUntilIdle(api);

    const topics = Object.values(TOPICS).map((topic) => recordTopic(host.bus, topic, cleanup));
    const takeBusBytes = (): number =>
      topics
        .flatMap((records) => records.splice(0))
        .reduce(
          (sum, { key, headers, value }) => sum + JSON.stringify([key, headers]).length + (value?.length ?? 0),
          0,
        );
    await waitUntilIdle(api);
    takeBusBytes();

    const meter = new CapacityMeter(host.dynamo);
    const costs = [] as Cost[];
    for (const { name, status, share, messages } of STEPS) {
      for (const repos of chunk(REPOS, PER_BATCH))
        await Promise.all([report(api, repos, status), sleep(BETWEEN_BATCHES_MS)]);
      await eventually(() => expectEqual('Messages', receiver.messages.length, messages * REPOS.length));
      receiver.messages.length = 0;
      await waitUntilIdle(api);
      // Reading the statistics folds the journals into the roll-ups.
      await api.get('/api/v1/stats');
      const { reads, writes } = meter.take();
      const writeUnits = new Map([...writes].map(([key, units]) => [key, units / REPOS.length]));
      costs.push({ name, share, writeUnits, readUnits: reads / REPOS.length, busBytes: takeBusBytes() / REPOS.length });
    }
    return costs;
  });
}

async function report(api: Api, repos: readonly string[], status: string, workflowName = 'CI'): Promise<void> {
  const runs = repos.map((repo) => ({ ...buildFailure(repo), status, workflowName }));
  expectEqual('The answer to a report', (await api.report(runs)).status, 202);
}
