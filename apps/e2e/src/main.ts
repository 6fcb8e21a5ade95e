import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { measure, type Workload } from './bench/ticket-throughput';

const WORKLOADS: Readonly<Record<string, Workload>> = {
  'one a request, 1,000 repositories': { repos: 1_000, perRequest: 1, connections: 32, runIds: 'numbers' },
  '100 a request, 1,000 repositories': { repos: 1_000, perRequest: 100, connections: 32, runIds: 'numbers' },
  '100 a request, run ids with no order': { repos: 1_000, perRequest: 100, connections: 32, runIds: 'random' },
  'one a request, one repository': { repos: 1, perRequest: 1, connections: 32, runIds: 'numbers' },
};

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '10' }, only: { type: 'string', default: '' } },
});
const seconds = Number(values.seconds);

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores (${cpus()[0]?.model}), embedded engines.`);
console.log(`Failures a second, from request to stored ticket, after ${seconds} s of load. Counts are checked.\n`);
for (const [name, workload] of Object.entries(WORKLOADS)) {
  if (!name.includes(values.only)) continue;
  const { events, eventsPerSecond } = await measure(workload, seconds);
  const rate = Math.round(eventsPerSecond).toLocaleString('en');
  console.log(`${name.padEnd(40)}${rate.padStart(8)}/s  (${events.toLocaleString('en')} events)`);
}
