/** The measurements whose targets are relative to the first release, which `--baseline` adds. */
import { mapValues } from 'es-toolkit';
import { Build } from './build';
import { DataSet } from './data-set';
import { LARGE_FLEET_SIZE, measureLargeFleet } from './large-fleet';
import type { Section } from './sections';
import { measureStart } from './start';
import { describeTarget, getSpread, printResult, rounded, type Spread } from './statistics';
import type { BenchContext } from './workload-runner';

type Spreads<Key extends string> = Record<Key, Spread>;

/** Measures the current build and the first release in turn. */
async function compareBuilds<Key extends string>(
  { dataSet, baseline, rounds }: BenchContext,
  measure: (dataSet: DataSet) => Promise<Record<Key, number>>,
): Promise<{ own: Spreads<Key>; before?: Spreads<Key> }> {
  const own: Record<Key, number>[] = [];
  const before: Record<Key, number>[] = [];
  for (let round = 0; round < rounds; round++) {
    own.push(await measure(dataSet));
    if (baseline) before.push(await measure(baseline));
  }
  const summarize = (runs: Record<Key, number>[]): Spreads<Key> | undefined =>
    runs[0] && mapValues(runs[0], (_, key) => getSpread(runs.map((run) => run[key])));
  return { own: summarize(own) as Spreads<Key>, before: summarize(before) };
}

function printSeconds(name: string, own: Spread, before: Spread | undefined, target: number): void {
  printResult(name, own, ' s');
  if (!before) return;
  const ratio = before.median / own.median;
  printResult(
    '  622c34d',
    before,
    ' s',
    `Crowsnest is ${rounded(ratio)} times as fast`,
    describeTarget(`${target} times`, ratio >= target),
  );
}

export const BASELINE_SECTIONS: readonly Section[] = [
  {
    name: 'start',
    async run(context) {
      const { own, before } = await compareBuilds(context, measureStart);
      printSeconds('a first start', own.firstStart, before?.firstStart, 2);
      printSeconds('a restart, with 10,000 tickets', own.restart, before?.restart, 2);
      const ratio = own.restart.median / own.bareNode.median;
      printResult(
        '  node -e 0',
        own.bareNode,
        ' s',
        `a restart takes ${rounded(ratio)} times that`,
        describeTarget('within 50 times', ratio <= 50),
      );
      printSeconds('a client command', own.clientCommand, before?.clientCommand, 2);
    },
  },
  {
    name: 'large fleet',
    async run(context) {
      const { own, before } = await compareBuilds(context, ({ build }) =>
        measureLargeFleet(build, build === Build.current ? context.profile : undefined),
      );
      const size = rounded(LARGE_FLEET_SIZE);
      printSeconds(`open ${size} tickets`, own.openSeconds, before?.openSeconds, 3);
      printSeconds(`a policy change over ${size} repositories`, own.policySeconds, before?.policySeconds, 3);
      printResult(
        'memory at its peak',
        own.peakMegabytes,
        ' MB',
        describeTarget('under 700 MB', own.peakMegabytes.median < 700),
      );
      if (before) printResult('  622c34d', before.peakMegabytes, ' MB');
    },
  },
];
