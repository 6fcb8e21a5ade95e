import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@crowsnest/testing';
import type { DataSet } from './data-set';
import type { Measure } from './measure';
import type { Peers } from './peer-workloads';
import { alternate, describeTarget, printResult, rounded, type Spread } from './statistics';
import type { Workload, WorkloadGroup } from './workload';

export interface BenchContext {
  readonly dataSet: DataSet;
  /** A data set that is ten times as large as `dataSet`. */
  readonly largeDataSet?: DataSet;
  readonly peers?: Peers;
  readonly rounds: number;
  readonly seconds?: number;
  /** A folder for CPU profiles. */
  readonly profile?: string;
}

const WARM_UP_SECONDS = 2;
const MIN_SHARE_ON_LARGE_DATA = 0.7;

export async function runWorkloadGroup(
  { workloads, seconds: defaultSeconds }: WorkloadGroup,
  context: BenchContext,
): Promise<void> {
  const { dataSet, largeDataSet, peers, rounds, seconds = defaultSeconds } = context;
  const measure: Measure = (load) => load(WARM_UP_SECONDS).then(() => load(seconds));

  const trials = new Map<unknown, () => Promise<number>>();
  for (const workload of workloads) {
    trials.set(workload, () => runWorkload(workload, dataSet, seconds, context.profile));
    for (const { peer } of workload.comparisons ?? []) if (peers) trials.set(peer, () => peer.trial(peers, measure));
    if (workload.runsOnLargeData && largeDataSet)
      trials.set(`grown ${workload.name}`, () => runWorkload(workload, largeDataSet, seconds, context.profile));
  }
  const results = await alternate(trials, rounds);

  for (const workload of workloads) {
    const own = results.get(workload) as Spread;
    printResult(workload.name, own, '/s');
    for (const { peer, times } of workload.comparisons ?? []) {
      const theirs = results.get(peer);
      if (!theirs) continue;
      const ratio = own.median / theirs.median;
      const targetNotes = times ? [describeTarget(`${times} times`, ratio >= times)] : [];
      printResult(`  ${peer.name}`, theirs, '/s', `Crowsnest does ${rounded(ratio)} times that`, ...targetNotes);
    }
    const grown = results.get(`grown ${workload.name}`);
    if (!grown) continue;
    const share = grown.median / own.median;
    const targetNotes = describeTarget(`${100 * MIN_SHARE_ON_LARGE_DATA}%`, share >= MIN_SHARE_ON_LARGE_DATA);
    printResult('  with ten times the data', grown, '/s', `${Math.floor(100 * share)}% of the speed`, targetNotes);
  }
}

function runWorkload({ name, trial }: Workload, dataSet: DataSet, seconds: number, profiles?: string): Promise<number> {
  const file = profiles && join(profiles, `${name.replace(/\W+/g, '-')}-${dataSet.tickets}.cpuprofile`);
  if (file) {
    mkdirSync(profiles, { recursive: true });
    rmSync(file, { force: true });
  }
  return dataSet.run(async (server) => {
    const measure: Measure = async (load) => {
      await load(WARM_UP_SECONDS);
      if (!file) return load(seconds);
      server.program.signal('SIGUSR2');
      const result = await load(seconds);
      server.program.signal('SIGUSR2');
      await eventually(async () => {
        if (!existsSync(file)) throw new Error(`${file} was not written`);
        // The server responds only after it has finished writing the file.
        await server.api.get('/healthz');
      });
      return result;
    };
    return trial(server, measure, dataSet);
  }, file);
}
