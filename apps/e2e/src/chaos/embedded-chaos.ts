import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MEGABYTE } from '@crowsnest/contracts';
import { Api, Installation, scrape, sumMetric, type Cleanup, type Server } from '@crowsnest/testing';
import { errorCode, sleep } from '@crowsnest/utils';
import { ChaosRun, type ChaosOptions, type ProgressProbe } from './chaos-run';
import { check, checkOutcomes } from './checker';
import { LoadBalancer } from './load-balancer';
import { LoadGenerator } from './load-generator';

/** `smallDisk` is a file system of its own, which this fills to the last byte. */
export async function embeddedChaos(
  { seed, isShort, faultCount }: ChaosOptions,
  smallDisk: string,
  cleanup: Cleanup,
): Promise<boolean> {
  const run = new ChaosRun(seed);
  const installation = new Installation(cleanup, { CROWSNEST_DATA_DIR: join(smallDisk, 'data') });
  const killWhileStarting = async (withinMs: number): Promise<void> => {
    const program = installation.spawn(['up']);
    await sleep(withinMs * run.random());
    if ((await program.stop('SIGKILL')).code !== null) run.violations.push(`exit: it did not start: ${program.stderr}`);
  };
  for (let kill = 1; kill <= (isShort ? 2 : 5); kill++) await killWhileStarting(1_000 + 1_500 * kill);

  const balancer = await LoadBalancer.start(cleanup);
  const admin = new Api(balancer.url, installation.adminToken);
  let server: Server | undefined;
  const restart = async (settings = {}, isKilledTwice = false): Promise<void> => {
    if (server && (await server.program.stop('SIGKILL')).code !== null)
      run.violations.push(`exit: it ended by itself: ${server.program.stderr.slice(-2_000)}`);
    if (isKilledTwice) await killWhileStarting(2_500);
    server = await installation.up(settings);
    balancer.urls[0] = server.api.url;
  };
  await restart();
  const load = await LoadGenerator.start(admin, { seed }, cleanup);
  const injectFault = (kind: string, inject: () => Promise<unknown>): Promise<void> =>
    run.injectFaults([{ kind, inject }], createProgressProbe(admin));

  // Three more faults follow these.
  const kills = faultCount ? faultCount - 3 : isShort ? 2 : 20;
  for (let kill = 1; kill <= kills; kill++) await injectFault('SIGKILL', () => restart({}, kill % 4 === 2));
  const fillDisk = async (): Promise<void> => {
    const filler = fill(smallDisk);
    await sleep(isShort || faultCount ? 4_000 : 15_000);
    const { status } = await admin.report({ repo: 'chaos/too-much', status: 'success', message: 'x'.repeat(4_000) });
    if (status !== 503) run.violations.push(`disk: a report got ${status} on a full disk`);
    rmSync(filler);
  };
  await injectFault('a full disk', fillDisk);
  await restart({ CROWSNEST_MIN_FREE_MB: '0' });
  await injectFault('a full disk, with no reserve', fillDisk);
  // If a full disk had left a torn record, this kill would lose everything written after it.
  await injectFault('SIGKILL', restart);

  const violations = await check(load);
  return run.report(load.requestLog.summary(), [...violations, ...(await checkOutcomes(admin, [admin]))]);
}

function fill(folder: string): string {
  const path = join(folder, 'filler');
  const block = Buffer.alloc(MEGABYTE, 1);
  try {
    for (let megabytes = 0; megabytes < 1_024; megabytes++) appendFileSync(path, block);
  } catch (error) {
    if (errorCode(error) === 'ENOSPC') return path;
    throw error;
  }
  throw new Error(`${folder} is not a small disk`);
}

function createProgressProbe(admin: Api): ProgressProbe {
  return async () => {
    const { status } = await admin.get('/readyz');
    if (status !== 200) throw new Error(`/readyz answers ${status}`);
    // Give every consumer something to do, even if nothing was accepted during the fault.
    await sleep(1_000);
    const before = await scrape(admin);
    return async () => {
      const now = await scrape(admin);
      const handled = (samples: typeof now, labels: Record<string, string>): number =>
        sumMetric(samples, 'crowsnest_events_total', labels) ?? 0;
      return before
        .filter(({ name }) => name === 'crowsnest_consumer_lag')
        .filter(
          ({ labels, value }) =>
            sumMetric(now, 'crowsnest_consumer_lag', labels) !== 0 &&
            handled(now, labels) < handled(before, labels) + value,
        )
        .map(({ labels }) => `${labels.service} on ${labels.topic}`);
    };
  };
}
