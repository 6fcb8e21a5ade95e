// `npm run test:cluster`: the bus, store and end-to-end suites, on Kafka, Dynoxide and PostgreSQL. Arguments go to
// Jest.
import { withCluster } from './cluster/cluster.js';
import { runJest } from './jest.js';
import { ensureBuilt } from './workspace.js';

ensureBuilt();
process.exitCode = await withCluster((cluster) =>
  runJest(process.argv.slice(2), { TEST_CLUSTER: JSON.stringify(cluster) }),
);
