// `npm run test:chaos -- [--short | --long | --faults N] [--seed N] [--only embedded|cluster]`.
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { withThreeBrokers } from './cluster/cluster.js';
import { ensureBuilt } from './workspace.js';

const LONG_RUN_FAULTS = 300;
const MIN_FAULTS = 10;
const EMBEDDED_SHARE = 0.15;
/** The embedded engines always get two full disks, with a kill before and after. */
const MIN_EMBEDDED_FAULTS = 4;

const [flag, text] = [{ type: 'boolean' }, { type: 'string' }];
const { values } = parseArgs({
  options: { short: flag, long: flag, faults: text, seed: text, only: text, 'small-disk': text },
});
const options = { seed: Number(values.seed ?? randomInt(1, 1_000_000)), isShort: Boolean(values.short) };
if (!Number.isInteger(options.seed) || options.seed < 1) throw new Error('--seed must be a whole number above 0');
if (![undefined, 'embedded', 'cluster'].includes(values.only)) throw new Error('--only must be embedded or cluster');
const faultCount = values.faults !== undefined ? Number(values.faults) : values.long && LONG_RUN_FAULTS;
if (faultCount !== undefined && !(Number.isInteger(faultCount) && faultCount >= MIN_FAULTS))
  throw new Error(`--faults must be a whole number, at least ${MIN_FAULTS}`);
if (faultCount && options.isShort) throw new Error('--short cannot be combined with --long or --faults');
// With `--only`, that half gets all of the faults.
const embeddedFaults =
  faultCount && (values.only ? faultCount : Math.max(MIN_EMBEDDED_FAULTS, Math.round(EMBEDDED_SHARE * faultCount)));
const clusterFaults = faultCount && (values.only ? faultCount : faultCount - embeddedFaults);
ensureBuilt();

const results = [];
if (values['small-disk']) {
  results.push(
    await run((harness, cleanup) =>
      harness.embeddedChaos({ ...options, faultCount: embeddedFaults }, values['small-disk'], cleanup),
    ),
  );
} else {
  if (values.only !== 'cluster') results.push(onSmallDisk());
  if (values.only !== 'embedded') results.push(await withThreeBrokers(onCluster));
}
process.exit(results.every(Boolean) ? 0 : 1);

/** Runs this script again, in a mount namespace of its own, where it needs no privilege to have a small tmpfs. */
function onSmallDisk() {
  console.log(`The embedded engines, seed ${options.seed}:`);
  const folder = mkdtempSync(join(tmpdir(), 'crowsnest-chaos-'));
  const again = [process.execPath, ...process.argv.slice(1), `--seed=${options.seed}`, `--small-disk=${folder}`];
  const script = 'mount -t tmpfs -o size=500m tmpfs "$0" && exec "$@"';
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const { status, error } = spawnSync('unshare', [...asRoot, '--mount', 'sh', '-c', script, folder, ...again], {
    stdio: 'inherit',
  });
  rmSync(folder, { recursive: true, force: true });
  if (error) console.error(`This needs Linux's unshare: ${error.message}`);
  return status === 0;
}

function onCluster(cluster, engines) {
  console.log(`The cluster, seed ${options.seed}:`);
  process.env.TEST_CLUSTER = JSON.stringify(cluster);
  return run((harness, cleanup) => harness.clusterChaos({ ...options, faultCount: clusterFaults }, engines, cleanup));
}

async function run(trial) {
  // It reads TEST_CLUSTER as it loads.
  const harness = await import('../dist/apps/e2e/harness.mjs');
  return harness.Cleanup.around((cleanup) => trial(harness, cleanup));
}
