import { Build } from './bench/build';
import { availableParallelism, cpus } from 'node:os';
import { Cleanup, createTempFolder, onCluster } from '@crowsnest/testing';
import { DataSet } from './bench/data-set';
import { CLUSTER_SECTIONS, SECTIONS, SOAK, type Options } from './bench/sections';
import { runWorkloadGroup, type BenchContext } from './bench/workload-runner';
import { WORKLOAD_GROUPS } from './bench/workloads';

export function benchmark(options: Options): Promise<void> {
  return Cleanup.around(async (cleanup) => {
    const cacheFolder = options.stock ?? createTempFolder(cleanup);
    const largeDataSet = options.small ? undefined : new DataSet(100_000, cacheFolder);
    const baseline = options.firstRelease
      ? new DataSet(10_000, cacheFolder, Build.firstRelease(options.firstRelease))
      : undefined;
    const context: BenchContext = { ...options, dataSet: new DataSet(10_000, cacheFolder), largeDataSet, baseline };

    const isChosen = ({ name }: { name: string }): boolean => new RegExp(options.only ?? '', 'i').test(name);
    const groups = (onCluster ? [] : WORKLOAD_GROUPS)
      .map((group) => ({ ...group, workloads: group.workloads.filter(isChosen) }))
      .filter(({ workloads }) => workloads.length > 0);
    const sections = (onCluster ? CLUSTER_SECTIONS : options.only === SOAK.name ? [SOAK] : SECTIONS).filter(isChosen);
    if (groups.length + sections.length === 0) {
      const names = [...WORKLOAD_GROUPS.flatMap(({ workloads }) => workloads), ...SECTIONS, SOAK].map(
        ({ name }) => name,
      );
      console.error(`--only matches none of:\n${names.join('\n')}`);
      process.exitCode = 2;
      return;
    }

    console.log(`Node ${process.versions.node} on ${availableParallelism()} cores (${cpus()[0]?.model}).`);
    console.log(`A figure with a range is the median of ${options.rounds} runs.\n`);
    for (const group of groups) await runWorkloadGroup(group, context);
    for (const { run } of sections) await run(context, options);
  });
}
