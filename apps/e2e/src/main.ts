import { availableParallelism, cpus } from 'node:os';
import { Cleanup, createTempFolder, onCluster } from '@crowsnest/testing';
import { Stock } from './bench/data-set';
import { CLUSTER_SECTIONS, SECTIONS, SOAK, type Options } from './bench/sections';
import { runHeat, type Contest } from './bench/workload-runner';
import { HEATS } from './bench/workloads';

export function benchmark(options: Options): Promise<void> {
  return Cleanup.around(async (cleanup) => {
    const shelf = options.stock ?? createTempFolder(cleanup);
    const grownStock = options.small ? undefined : new Stock(100_000, shelf);
    const contest: Contest = { ...options, stock: new Stock(10_000, shelf), grownStock };

    const isChosen = ({ name }: { name: string }): boolean => new RegExp(options.only ?? '', 'i').test(name);
    const heats = (onCluster ? [] : HEATS)
      .map((heat) => ({ ...heat, works: heat.works.filter(isChosen) }))
      .filter(({ works }) => works.length > 0);
    const sections = (onCluster ? CLUSTER_SECTIONS : options.only === SOAK.name ? [SOAK] : SECTIONS).filter(isChosen);
    if (heats.length + sections.length === 0) {
      const names = [...HEATS.flatMap(({ works }) => works), ...SECTIONS, SOAK].map(({ name }) => name);
      console.error(`--only matches none of:\n${names.join('\n')}`);
      process.exitCode = 2;
      return;
    }

    console.log(`Node ${process.versions.node} on ${availableParallelism()} cores (${cpus()[0]?.model}).`);
    console.log(`A figure with a range is the median of ${options.rounds} runs.\n`);
    for (const heat of heats) await runHeat(heat, contest);
    for (const { run } of sections) await run(contest, options);
  });
}
