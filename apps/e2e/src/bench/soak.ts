import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MEGABYTE } from '@crowsnest/contracts';
import { Cleanup, Installation } from '@crowsnest/testing';
import { MINUTE_MS, sleep } from '@crowsnest/utils';
import { buildFailure, buildReport, getRepoName } from './failures';
import { getUsage } from './idle-usage';
import { send, type Call } from './load';

/** In megabytes. */
export type Footprint = Record<'memory' | 'events' | 'dynamodb' | 'postgres', number>;

/** Reports the server's size after each minute of 400 failures a second, and after two more idle minutes. */
export async function soak(minutes: number, onMinute: (minute: number, footprint: Footprint) => void): Promise<void> {
  return Cleanup.around(async (cleanup) => {
    const installation = new Installation(cleanup);
    const api = await installation.start();
    const getSize = (name: string): number => getFolderSize(join(installation.home, '.crowsnest', name)) / MEGABYTE;
    const watch = async (): Promise<void> => {
      for (let minute = 1; minute <= minutes + 2; minute++) {
        await sleep(MINUTE_MS);
        const memory = (await getUsage(api)).megabytes;
        onMinute(minute, {
          memory,
          events: getSize('events'),
          dynamodb: getSize('dynamodb'),
          postgres: getSize('postgres'),
        });
      }
    };
    let sent = 0;
    const next = (): Call => buildReport(Array.from({ length: 10 }, () => buildFailure(getRepoName(sent++ % 1_000))));
    await Promise.all([send(api, { connections: 4, perSecond: 40, seconds: 60 * minutes, next }), watch()]);
  });
}

function getFolderSize(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0)
    .reduce((sum, size) => sum + size, 0);
}
