import { Cleanup } from '@crowsnest/platform';
import { createTempFolder, waitUntilReady } from '@crowsnest/testing';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { DataSet } from './data-set';
import { waitUntilIdle } from './failures';
import { expectEqual } from './load';
import { percentile } from './statistics';

/** In seconds. A start lasts from the command to the first 200 of `/readyz`. */
export type StartMeasurement = Record<'firstStart' | 'restart' | 'clientCommand' | 'bareNode', number>;

const REPEATS = 5;

export async function measureStart(dataSet: DataSet): Promise<StartMeasurement> {
  const firstStart = await Cleanup.around((cleanup) => {
    const installation = dataSet.build.install(cleanup, {
      CROWSNEST_DATA_DIR: join(createTempFolder(cleanup), 'data'),
    });
    return time(async () => waitUntilReady((await installation.up()).api));
  });
  const { restart, clientCommand } = await dataSet.run(async ({ api, installation, startSeconds }) => {
    await waitUntilIdle(api);
    const listTickets = async (): Promise<void> =>
      expectEqual('The exit code', Number((await installation.run(['tickets', '--limit', '10'])).code), 0);
    return { restart: startSeconds, clientCommand: await timeRepeatedly(listTickets) };
  });
  const bareNode = await timeRepeatedly(() => Promise.resolve(spawnSync(process.execPath, ['-e', '0'], { env: {} })));
  return { firstStart, restart, clientCommand, bareNode };
}

async function time(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return (performance.now() - startedAt) / 1000;
}

async function timeRepeatedly(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < REPEATS) times.push(await time(work));
  return percentile(times, 0.5);
}
