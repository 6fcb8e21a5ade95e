import type { Ticket } from '@crowsnest/contracts';
import type { Api } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import type { DataSet } from './data-set';
import { ExpectedCounts } from './expected-counts';
import { buildFailure } from './failures';
import { expectEqual } from './load';

const INTERVAL_MS = 10;
const WARM_UP_EVENTS = 200;
const MAX_POLLS = 5_000;

/**
 * Milliseconds from when each request was due to the first read that shows it, at 100 failures a second.
 * A load generator cannot follow up each request, and would send each second's share at once.
 */
export function measureLatencies(dataSet: DataSet, seconds: number): Promise<number[]> {
  return dataSet.run(async ({ api }) => {
    const counts = await ExpectedCounts.read(api, dataSet.sampleRepos(1_000));
    const startedAt = performance.now();
    const waits: Promise<number>[] = [];
    while (waits.length < WARM_UP_EVENTS + (1000 * seconds) / INTERVAL_MS) {
      const dueAt = startedAt + waits.length * INTERVAL_MS;
      await sleep(dueAt - performance.now());
      const wait = failAndWatch(api, { ...counts.failNext() }).then(() => performance.now() - dueAt);
      // It is awaited only once all have been sent.
      wait.catch(() => undefined);
      waits.push(wait);
    }
    const latencies = await Promise.all(waits);
    await counts.check();
    return latencies.slice(WARM_UP_EVENTS);
  });
}

async function failAndWatch(api: Api, { id, repo, occurrenceCount }: Ticket): Promise<void> {
  expectEqual('The answer to a report', (await api.report(buildFailure(repo))).status, 202);
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    await sleep(Math.min(20, 2 + 2 * polls));
    if ((await api.get<Ticket>(`/api/v1/tickets/${id}`)).body.occurrenceCount >= occurrenceCount) return;
  }
  throw new Error(`The ticket of ${repo} does not show its failure`);
}
