/** The measurements that are not throughput workloads. */
import { describePercentage } from '@crowsnest/contracts';
import { chromiumOptions } from '@crowsnest/testing';
import { chromium } from '@playwright/test';
import { mapValues } from 'es-toolkit';
import { measureActiveFleets } from './active-fleets';
import { BASELINE_SECTIONS } from './baseline-sections';
import { measureCandidates } from './candidates';
import { FAILURES, measureWithChannels } from './channels';
import { measureCosts } from './cost';
import { printCosts } from './cost-report';
import { measureGitlabQuietHour } from './gitlab-polling';
import { measureHomePage, measureTablePage } from './home-page';
import { measureIdleUsage } from './idle-usage';
import { FLOODS, measureFlood } from './large-bodies';
import { measureLatencies } from './latency';
import { FLEET_SIZES, measureLists, type Comparison } from './lists';
import { buildLargeLog, measureExtractor, measureLogUpload } from './logs';
import { measureMirrorImport, measureQuietMirror, MIRROR_SIZE } from './mirrors';
import { measureImport, measureQuietDay } from './momentum';
import { measureQuietHour } from './polling';
import { replayRankings } from './ranking-replay';
import { measureReplicas } from './replicas';
import { measureSearch } from './search';
import { soak } from './soak';
import { alternate, describeTarget, getSpread, percentile, printResult, rounded, type Spread } from './statistics';
import { printWebhookLatency } from './webhook-latency';
import type { BenchContext } from './workload-runner';

const GRAPHQL_POINTS_AN_HOUR = 5_000;

/** The flags of `npm run bench`. */
export interface Options extends Pick<BenchContext, 'peers' | 'rounds' | 'seconds' | 'profile'> {
  readonly only?: string;
  readonly small?: boolean;
  /** The path of the first release's command. */
  readonly firstRelease?: string;
  /** The folder in which filled data sets are kept between runs. */
  readonly stock?: string;
  readonly stars?: string;
  /** A folder of real logs. */
  readonly logs?: string;
}

export interface Section {
  readonly name: string;
  readonly run: (context: BenchContext, options: Options) => Promise<void>;
}

async function repeat<T>(rounds: number, measure: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < rounds) results.push(await measure());
  return results;
}

function printUnder(name: string, values: readonly number[], unit: string, limit: number): void {
  const spread = getSpread(values);
  printResult(name, spread, unit, describeTarget(`under ${limit}${unit}`, spread.median < limit));
}

function printComparisons(comparisons: readonly Comparison[]): void {
  for (const { name, small, large } of comparisons) {
    const ratio = large.median / small.median;
    printResult(name, small, ' ms');
    printResult(
      '  the larger',
      large,
      ' ms',
      `${rounded(ratio)} times as long`,
      describeTarget('within twice', ratio <= 2),
    );
  }
}

export const SECTIONS: readonly Section[] = [
  {
    name: 'latency',
    async run({ dataSet, rounds, seconds = 20 }) {
      const runs = await repeat(rounds, () => measureLatencies(dataSet, seconds));
      const at = (share: number): number[] => runs.map((latencies) => percentile(latencies, share));
      printResult('request to visible ticket at 100/s: median', getSpread(at(0.5)), ' ms');
      printUnder('  99th percentile', at(0.99), ' ms', 100);
    },
  },
  ...BASELINE_SECTIONS,
  {
    name: 'idle',
    async run({ dataSet, rounds, seconds = 60 }) {
      const runs = await repeat(rounds, () => measureIdleUsage(dataSet, seconds));
      printUnder(
        'memory when idle',
        runs.map(({ megabytes }) => megabytes),
        ' MB',
        400,
      );
      printUnder(
        'idle CPU, of one core',
        runs.map(({ cpuPercent }) => cpuPercent),
        '%',
        2,
      );
    },
  },
  {
    name: 'momentum',
    async run({ rounds }, { stars }) {
      const runs = await repeat(rounds, () => measureImport(stars));
      console.log(`\nMomentum: ${rounded(runs[0]?.rows ?? 0)} ${stars ? '' : 'made-up '}rows`);
      printResult('  import', getSpread(runs.map(({ seconds }) => seconds)), ' s');
      printResult(
        '  the slowest request for radars meanwhile',
        getSpread(runs.map((run) => run.slowestOtherMs)),
        ' ms',
      );
      printWebhookLatency(runs);
      const day = await measureQuietDay(10_000);
      console.log(
        `10,000 repositories synced on a quiet day for ${day.points} GraphQL points and ${day.restCalls} REST calls, in ${rounded(day.seconds)} s.`,
      );
    },
  },
  {
    name: 'candidates',
    async run() {
      const { firstFillSeconds, ...days } = await measureCandidates(1_000);
      console.log(
        `\nCandidates: a radar was filled from 1,000 in ${rounded(firstFillSeconds)} s. A day's calls, with those for its entries:`,
      );
      console.table(days);
      const points = Math.max(...Object.values(days).map((day) => day.points));
      console.log(
        `The most points in a day are ${(100 * points) / GRAPHQL_POINTS_AN_HOUR}% of one hour's GraphQL quota.`,
      );
    },
  },
  {
    name: 'ranking',
    run(_, { stars }) {
      if (!stars) return Promise.resolve(console.log('\nRanking: skipped, because it needs real counts from --stars.'));
      console.log("\nRanking: the share of the next week's 25 biggest relative gainers that were on the radar");
      console.table(
        replayRankings(stars).map(({ shares, ...period }) => ({ ...period, ...mapValues(shares, describePercentage) })),
      );
      return Promise.resolve();
    },
  },
  {
    name: 'watches',
    async run() {
      const { firstPoll, charged, free, limit, perPass, perFailure } = await measureQuietHour(500);
      console.log(
        `\nWatches: 500 quiet repositories for a simulated hour cost ${charged} calls (${rounded((100 * charged) / limit)}% of the limit), ${firstPoll} of them at first; ${free} more were free.`,
      );
      console.log(`A run that passes then costs ${rounded(perPass)} calls, and one that fails ${rounded(perFailure)}.`);
      if (charged > limit / 5) throw new Error('That is over a fifth of the rate limit');
    },
  },
  {
    name: 'mirrors',
    async run({ rounds }) {
      const runs = await repeat(rounds, measureMirrorImport);
      const calls = Math.max(...runs.map((run) => run.calls));
      console.log(`\nMirrors: ${MIRROR_SIZE.threads} issues and pull requests with ${MIRROR_SIZE.comments} comments`);
      printUnder(
        '  import',
        runs.map(({ seconds }) => seconds),
        ' s',
        120,
      );
      printUnder('  calls', [calls], ' calls', 600);
      printWebhookLatency(runs);
      const { charged, free } = await measureQuietMirror();
      console.log(`A simulated quiet hour, with a full pass, then costs ${charged} calls; ${free} more were free.`);
      if (calls >= 600 || charged > 20) throw new Error('That is too much of the rate limit');
    },
  },
  {
    name: 'gitlab',
    async run() {
      const { firstPoll, quietHour, hourlyLimit, perPipeline } = await measureGitlabQuietHour(500);
      console.log(
        `\nGitLab: 500 quiet projects for a simulated hour cost ${quietHour} calls (${rounded((100 * quietHour) / hourlyLimit)}% of the limit).`,
      );
      console.log(
        `The first poll took ${firstPoll.calls} calls and ${firstPoll.minutes} simulated minutes. A new pipeline costs ${rounded(perPipeline)} more calls.`,
      );
      if (quietHour > hourlyLimit / 3) throw new Error('That is over a third of the rate limit');
    },
  },
  {
    name: 'logs',
    async run({ rounds }, { logs }) {
      const log = buildLargeLog(logs);
      const runs = await repeat(rounds, () => measureLogUpload(log));
      const alone = getSpread(await repeat(rounds, () => measureExtractor(log)));
      console.log(`\n100 MB of ${logs ? 'real' : 'made-up'} log, read by the extractor alone:`);
      printResult('  for each second of CPU time', alone, ' MB', describeTarget('at least 20 MB', alone.median >= 20));
      console.log('The same log, uploaded to a server that has just started:');
      printResult('  for each second of CPU time', getSpread(runs.map((run) => run.megabytesPerCpuSecond)), ' MB');
      printResult('  for each second that passed', getSpread(runs.map((run) => run.megabytesPerSecond)), ' MB');
      printUnder(
        '  extra memory',
        runs.map((run) => run.extraMegabytes),
        ' MB',
        100,
      );
      printWebhookLatency(runs);
    },
  },
  {
    name: 'filters',
    async run({ rounds }) {
      const browser = await Promise.resolve()
        .then(() => chromium.launch(chromiumOptions()))
        .catch((error: Error) => console.log(`\nA cause's page: not measured. ${error.message}`));
      const results = await measureLists(
        rounds,
        browser ? (api, path) => measureTablePage(browser, api, path) : undefined,
      ).finally(() => browser?.close());
      console.log(`\nA list in a fleet of ${FLEET_SIZES.map(rounded).join(' tickets, and of ')}:`);
      printComparisons(results);
    },
  },
  {
    name: 'active fleets',
    async run({ rounds }) {
      const results = await measureActiveFleets(rounds);
      console.log(`\nA request with ${FLEET_SIZES.map(rounded).join(' failing repositories, and with ')}:`);
      printComparisons(results);
    },
  },
  {
    name: 'channels',
    async run({ rounds }) {
      console.log(`\n${rounded(FAILURES)} failures, until their tickets count them:`);
      for (const failuresPerRequest of [1, 100]) {
        const trials = new Map(
          [0, 10].map((channels) => [channels, () => measureWithChannels({ channels, failuresPerRequest })]),
        );
        const [alone, hanging] = [...(await alternate(trials, rounds)).values()] as [Spread, Spread];
        printResult(`${failuresPerRequest} a request, without channels`, alone, ' s');
        printResult(
          '  with 10 channels that hang',
          hanging,
          ' s',
          describeTarget('at most a fifth longer', hanging.median <= 1.2 * alone.median),
        );
      }
    },
  },
  {
    name: 'large bodies',
    async run({ rounds }) {
      for (const [name, buildUploads] of Object.entries(FLOODS)) {
        const runs = await repeat(rounds, () => measureFlood(buildUploads));
        console.log(
          `\n${name}, at once. Their statuses: ${runs.map(({ statuses }) => JSON.stringify(statuses)).join(' ')}`,
        );
        printResult('  extra memory', getSpread(runs.map((run) => run.extraMegabytes)), ' MB');
        printUnder(
          '  the slowest small webhook meanwhile',
          runs.map((run) => run.slowestWebhookMs),
          ' ms',
          2_000,
        );
      }
    },
  },
  {
    name: 'search',
    run: ({ rounds, peers }, { small, stock }) => measureSearch(small ? 10_000 : 100_000, rounds, stock, peers),
  },
  { name: 'cost', run: () => measureCosts().then(printCosts) },
  {
    name: 'web',
    async run({ dataSet }) {
      try {
        chromiumOptions();
      } catch (error) {
        return console.log(`\nWeb: not measured. ${(error as Error).message}`);
      }
      const { gzippedScriptBytes, firstRowsMs } = await measureHomePage(dataSet);
      console.log(
        `\nWeb: the home page loads ${rounded(gzippedScriptBytes / 1000)} KB of gzipped JavaScript, and shows its first rows after ${rounded(firstRowsMs)} ms.`,
      );
    },
  },
];

export const CLUSTER_SECTIONS: readonly Section[] = [
  {
    name: 'replicas',
    async run({ rounds }) {
      const trials = new Map([1, 2].map((replicas) => [replicas, () => measureReplicas(replicas)]));
      for (const [replicas, spread] of await alternate(trials, rounds))
        printResult(`Kafka topic to tickets, replicas: ${replicas}`, spread, '/s');
    },
  },
];

export const SOAK: Section = {
  name: 'soak',
  async run() {
    console.log('Megabytes under 400 failures a second, which end after minute 12:');
    await soak(12, (minute, footprint) => {
      const sizes = Object.entries(footprint).map(([name, megabytes]) => `${name} ${rounded(megabytes)}`);
      console.log(`minute ${minute}: ${sizes.join(', ')}`);
    });
  },
};
