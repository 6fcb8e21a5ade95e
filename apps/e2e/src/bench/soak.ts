import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MEGABYTE } from '@crowsnest/contracts';
import { Cleanup, Installation } from '@crowsnest/testing';
import { MINUTE_MS, sleep } from '@crowsnest/utils';
import { failureOf, repoNamed, reportOf } from './failures';
import { usageOf } from './idle-usage';
import { send, type Call } from './load';

/** In megabytes. */
export type Footprint = Record<'memory' | 'events' | 'dynamodb' | 'postgres', number>;

/** Tells the server's size after each minute of 400 failures a second, and after two more of none. */
export async function soak(minutes: number, tell: (minute: number, footprint: Footprint) => void): Promise<void> {
  return Cleanup.around(async (cleanup) => {
    const installation = new Installation(cleanup);
    const api = await installation.start();
    const sizeOf = (name: string): number => bytesUnder(join(installation.home, '.crowsnest', name)) / MEGABYTE;
    const watch = async (): Promise<void> => {
      for (let minute = 1; minute <= minutes + 2; minute++) {
        await sleep(MINUTE_MS);
        const memory = (await usageOf(api)).megabytes;
        tell(minute, { memory, events: sizeOf('events'), dynamodb: sizeOf('dynamodb'), postgres: sizeOf('postgres') });
      }
    };
    let sent = 0;
    const next = (): Call => reportOf(Array.from({ length: 10 }, () => failureOf(repoNamed(sent++ % 1_000))));
    await Promise.all([send(api, { connections: 4, perSecond: 40, seconds: 60 * minutes, next }), watch()]);
  });
}

function bytesUnder(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0)
    .reduce((sum, size) => sum + size, 0);
}
