import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, Installation, openTestHost, waitUntilReady } from '@crowsnest/testing';
import { chunk } from 'es-toolkit';
import { Counts } from './expected-counts';
import { failureOf, repoNamed, untilIdle } from './failures';

const REPOS = Array.from({ length: 1_000 }, (_, number) => repoNamed(number));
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
        const messages = batch.map((key) => ({ key, value: Buffer.from(JSON.stringify(failureOf(key))) }));
        await bus.publish(TOPICS.workflowEvents, messages);
      }
      await untilIdle(api);
    };

    await produce(REPOS);
    const counts = await Counts.read(api, REPOS);
    const startedAt = performance.now();
    await produce(Array.from({ length: FAILURES }, () => counts.failNext().repo));
    const seconds = (performance.now() - startedAt) / 1000;
    await counts.check();
    return FAILURES / seconds;
  });
}
