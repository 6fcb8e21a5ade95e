// `npm run test:cluster`: the bus, store and end-to-end suites, on Kafka, Dynoxide and PostgreSQL. Arguments go to
// Vitest.
import { withCluster } from './cluster/cluster.js';
import { runVitest } from './vitest.js';
import { ensureBuilt } from './workspace.js';

ensureBuilt();
process.exitCode = await withCluster((cluster) =>
  runVitest(process.argv.slice(2), { TEST_CLUSTER: JSON.stringify(cluster) }),
);
