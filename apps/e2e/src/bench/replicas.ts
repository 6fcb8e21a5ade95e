import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, Installation, openTestHost, waitUntilReady } from '@crowsnest/testing';
import { chunk } from 'es-toolkit';
import { ExpectedCounts } from './expected-counts';
import { buildFailure, getRepoName, waitUntilIdle } from './failures';

const REPOS = Array.from({ length: 1_000 }, (_, number) => getRepoName(number));
const FAILURES = 30_000;

/** Failures a second from the producers' Kafka topic to the tickets, with so many replicas of ingest and of tickets. */
export function measureReplicas(replicas: number): Promise<number> {
  return Cleanup.around(async (cleanup) => {
    const installation = new Installation(cleanup);
    const { api } = await installation.serveAll();
    await waitUntilReady(api);
    for (let more = 1; more < replicas; more++) {
      for (const name of ['ingest', 'tickets'] as const) await waitUntilReady((await installation.serve(name)).api);
    }
    const { bus } = await openTestHost(cleanup, installation.environment);
    const produce = async (repos: readonly string[]): Promise<void> => {
      for (const batch of chunk(repos, 1_000)) {
        const messages = batch.map((key) => ({ key, value: Buffer.from(JSON.stringify(buildFailure(key))) }));
        await bus.publish(TOPICS.workflowEvents, messages);
      }
      await waitUntilIdle(api);
    };

    await produce(REPOS);
    const counts = await ExpectedCounts.read(api, REPOS);
    const startedAt = performance.now();
    await produce(Array.from({ length: FAILURES }, () => counts.failNext().repo));
    const seconds = (performance.now() - startedAt) / 1000;
    await counts.check();
    return FAILURES / seconds;
  });
}
