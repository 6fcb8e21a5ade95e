import { chunk } from 'es-toolkit';
import pMap from 'p-map';
import type { Api } from './api';
import { shuffled } from './random';

/** Sends 5,000 failures of 50 repositories, each twice and shuffled, and returns each ticket's count. */
export async function sendTwiceAndCount(gateways: readonly [Api, ...Api[]]): Promise<number[]> {
  const [api] = gateways;
  const getRepo = (number: number): string => `fleet/repo-${number % 50}`;
  const failures = Array.from({ length: 5_000 }, (_, runId) => ({ repo: getRepo(runId), status: 'failure', runId }));
  await pMap(
    chunk(shuffled([...failures, ...failures], 7), 25),
    async (batch, index) => {
      const { status } = await (gateways[index % gateways.length] ?? api).report(batch);
      if (status !== 202) throw new Error(`A batch was answered with ${status}`);
    },
    { concurrency: 8 },
  );
  await Promise.all(Array.from({ length: 50 }, (_, number) => api.waitUntilApplied(getRepo(number))));
  return (await api.tickets('owner=fleet')).map(({ occurrenceCount }) => occurrenceCount);
}
