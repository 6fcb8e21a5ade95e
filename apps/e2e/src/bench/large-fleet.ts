/** Opens the tickets of a large fleet, lets each repository fail again, and then gives all of them a team. */
import type { Ticket } from '@crowsnest/contracts';
import { Cleanup } from '@crowsnest/platform';
import { waitUntilReady, type Api } from '@crowsnest/testing';
import { MINUTE_MS, sleep } from '@crowsnest/utils';
import { range } from 'es-toolkit';
import { readFileSync } from 'node:fs';
import { Build } from './build';
import { buildFailure, buildReport, getRepoName, waitUntilIdle } from './failures';
import { cycle, expectEqual, send } from './load';
import { getProfileFile, getProfilerSettings, withProfile } from './profile';

export type LargeFleetMeasurement = Record<'openSeconds' | 'policySeconds' | 'peakMegabytes', number>;

export const LARGE_FLEET_SIZE = 20_000;
const PER_REQUEST = 100;
const LATER_FAILURES = 3;
const MAX_SWEEP_MS = 10 * MINUTE_MS;

/** Each time runs until every consumer has caught up. */
export function measureLargeFleet(build: Build, profiles?: string): Promise<LargeFleetMeasurement> {
  return Cleanup.around(async (cleanup) => {
    const profileFile = profiles && getProfileFile(profiles, 'large fleet');
    const server = await build.install(cleanup).up(getProfilerSettings(profileFile));
    const { api, program } = server;
    await waitUntilReady(api);
    const names = range(LARGE_FLEET_SIZE).map(getRepoName);
    const nextRepo = cycle(names);
    const fail = (times: number): Promise<unknown> =>
      send(api, {
        connections: 4,
        amount: (times * LARGE_FLEET_SIZE) / PER_REQUEST,
        next: () => buildReport(range(PER_REQUEST).map(() => buildFailure(nextRepo()))),
      });

    const openSeconds = await withProfile(server, profileFile, () => timeUntilIdle(api, () => fail(1)));
    await timeUntilIdle(api, () => fail(LATER_FAILURES));
    const policySeconds = await timeUntilIdle(api, async () => {
      expectEqual(
        'The status of the rule',
        (await api.send('PUT', '/api/v1/policy?repo=acme/*', { team: 'platform' })).status,
        200,
      );
      // A rule is applied in the order of names.
      const [last = '', giveUpAt] = [names.toSorted().at(-1), performance.now() + MAX_SWEEP_MS];
      while ((await api.waitForTicket(last)).team === null && performance.now() < giveUpAt) await sleep(100);
    });
    const peakMegabytes = readPeakMegabytes(program.pid);

    const isComplete = ({ team, discussion, occurrenceCount }: Ticket): boolean =>
      team === 'platform' && discussion !== null && occurrenceCount === 1 + LATER_FAILURES;
    expectEqual('The complete tickets', (await api.tickets()).filter(isComplete).length, LARGE_FLEET_SIZE);
    return { openSeconds, policySeconds, peakMegabytes };
  });
}

async function timeUntilIdle(api: Api, work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  await waitUntilIdle(api);
  return (performance.now() - startedAt) / 1000;
}

/** Linux keeps the peak of the resident memory, which sampling could miss. */
function readPeakMegabytes(pid: number | undefined): number {
  return process.platform === 'linux'
    ? Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024
    : NaN;
}
