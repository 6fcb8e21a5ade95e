import type { DataSet } from './data-set';
import type { Measure } from './measure';
import type { Peers } from './peer-workloads';
import { getProfileFile, withProfile } from './profile';
import { alternate, describeTarget, printResult, rounded, type Spread } from './statistics';
import type { Workload, WorkloadGroup } from './workload';

export interface BenchContext {
  readonly dataSet: DataSet;
  /** A data set that is ten times as large as `dataSet`. */
  readonly largeDataSet?: DataSet;
  /** The same data as in `dataSet`, for the first release. */
  readonly baseline?: DataSet;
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
  const { dataSet, largeDataSet, baseline, peers, rounds, seconds = defaultSeconds } = context;
  const measure: Measure = (load) => load(WARM_UP_SECONDS).then(() => load(seconds));

  const trials = new Map<unknown, () => Promise<number>>();
  for (const workload of workloads) {
    trials.set(workload, () => runWorkload(workload, dataSet, seconds, context.profile));
    for (const { peer } of workload.comparisons ?? []) if (peers) trials.set(peer, () => peer.trial(peers, measure));
    const { ceiling } = workload;
    if (baseline) trials.set(`baseline ${workload.name}`, () => runWorkload(workload, baseline, seconds));
    if (baseline && ceiling) trials.set(ceiling, () => ceiling.trial(measure));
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
    const before = results.get(`baseline ${workload.name}`);
    const ceiling = results.get(workload.ceiling);
    if (before)
      printResult(
        `  ${baseline?.build.name}`,
        before,
        '/s',
        `Crowsnest does ${rounded(own.median / before.median)} times that`,
      );
    if (ceiling && workload.ceiling) {
      const share = own.median / ceiling.median;
      const target = workload.ceiling.share;
      printResult(
        '  the ceiling',
        ceiling,
        '/s',
        `Crowsnest does ${rounded(100 * share)}% of that`,
        describeTarget(`${100 * target}%`, share >= target),
      );
    }
    const grown = results.get(`grown ${workload.name}`);
    if (!grown) continue;
    const share = grown.median / own.median;
    const targetNotes = describeTarget(`${100 * MIN_SHARE_ON_LARGE_DATA}%`, share >= MIN_SHARE_ON_LARGE_DATA);
    printResult('  with ten times the data', grown, '/s', `${Math.floor(100 * share)}% of the speed`, targetNotes);
  }
}

function runWorkload({ name, trial }: Workload, dataSet: DataSet, seconds: number, profiles?: string): Promise<number> {
  const file = profiles && getProfileFile(profiles, `${name} ${dataSet.tickets}`);
  return dataSet.run(async (server) => {
    const measure: Measure = async (load) => {
      await load(WARM_UP_SECONDS);
      return withProfile(server, file, () => load(seconds));
    };
    return trial(server, measure, dataSet);
  }, file);
}
