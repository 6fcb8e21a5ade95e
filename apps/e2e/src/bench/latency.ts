import type { Ticket } from '@crowsnest/contracts';
import type { Api } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import type { Stock } from './data-set';
import { Counts } from './expected-counts';
import { failureOf } from './failures';
import { expectEqual } from './load';

const EVERY_MS = 10;
const WARM_UP_EVENTS = 200;
const MAX_LOOKS = 5_000;

/**
 * Milliseconds from when each request was due to the first read that shows it, at 100 failures a second.
 * A load generator cannot follow up each request, and would send each second's share at once.
 */
export function measureLatencies(stock: Stock, seconds: number): Promise<number[]> {
  return stock.run(async ({ api }) => {
    const counts = await Counts.read(api, stock.someRepos(1_000));
    const startedAt = performance.now();
    const waits: Promise<number>[] = [];
    while (waits.length < WARM_UP_EVENTS + (1000 * seconds) / EVERY_MS) {
      const dueAt = startedAt + waits.length * EVERY_MS;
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
  expectEqual('The answer to a report', (await api.report(failureOf(repo))).status, 202);
  for (let looks = 0; looks < MAX_LOOKS; looks++) {
    await sleep(Math.min(20, 2 + 2 * looks));
    if ((await api.get<Ticket>(`/api/v1/tickets/${id}`)).body.occurrenceCount >= occurrenceCount) return;
  }
  throw new Error(`The ticket of ${repo} does not show its failure`);
}
