// `npm run bench`. docs/internals/performance.md has its flags.
import { parseArgs } from 'node:util';
import { installFirstRelease } from './first-release.js';
import { ensureBuilt, ensureGithubSchemas } from './workspace.js';

const [flag, text] = [{ type: 'boolean' }, { type: 'string' }];
const { values } = parseArgs({
  options: {
    ...{ peers: flag, baseline: flag, cluster: flag, small: flag },
    ...{ only: text, seconds: text, rounds: text, stock: text, profile: text, stars: text, logs: text },
  },
});
const options = { ...values, seconds: parsePositiveInteger('seconds'), rounds: parsePositiveInteger('rounds') ?? 3 };
ensureBuilt();
ensureGithubSchemas();

if (values.cluster) {
  const { withCluster } = await import('./cluster/cluster.js');
  await withCluster(async (cluster) => {
    process.env.TEST_CLUSTER = JSON.stringify(cluster);
    await benchmark();
  });
} else if (values.peers) {
  await (await import('./peers/peers.js')).withPeers(benchmark);
} else {
  await benchmark();
}

async function benchmark(peers) {
  // It reads TEST_CLUSTER as it loads.
  const { benchmark } = await import('../dist/apps/e2e/main.mjs');
  await benchmark({ ...options, peers, firstRelease: values.baseline ? installFirstRelease() : undefined });
}

function parsePositiveInteger(name) {
  if (values[name] === undefined) return undefined;
  if (/^[1-9]\d*$/.test(values[name])) return Number(values[name]);
  console.error(`--${name} must be a whole number above 0.`);
  process.exit(2);
}
