import { MEGABYTE } from '@crowsnest/contracts';
import { scrape, sumMetric, type Api } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import type { DataSet } from './data-set';

export interface IdleUsage {
  readonly megabytes: number;
  /** CPU time, as a percentage of one core. */
  readonly cpuPercent: number;
}

/** In its first minute V8 gives back the memory that starting took, with a few full collections. */
const SETTLE_MS = 60_000;

/** Starts a server on existing data, and leaves it alone. */
export function measureIdleUsage(dataSet: DataSet, seconds: number): Promise<IdleUsage> {
  return dataSet.run(async ({ api }) => {
    await sleep(SETTLE_MS);
    const before = await getUsage(api);
    await sleep(seconds * 1000);
    const { cpuSeconds, megabytes } = await getUsage(api);
    return { megabytes, cpuPercent: (100 * (cpuSeconds - before.cpuSeconds)) / seconds };
  });
}

export async function getUsage(api: Api): Promise<{ cpuSeconds: number; megabytes: number }> {
  const samples = await scrape(api);
  return {
    cpuSeconds: Number(sumMetric(samples, 'process_cpu_seconds_total')),
    megabytes: Number(sumMetric(samples, 'process_resident_memory_bytes')) / MEGABYTE,
  };
}
