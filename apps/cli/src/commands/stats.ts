import {
  DEFAULT_PERIOD_DAYS,
  describeDuration,
  describeFailureRateChange,
  describePercentage,
  describePeriod,
  describeRate,
  describeRecoveryChange,
  ROUTES,
  type Stats,
  type StatsQuery,
  type TeamStats,
} from '@crowsnest/contracts';
import { Option, type Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { printList, printResult, type Columns, type JsonOption } from '../output/print';
import { collectCommaSeparated, parsePositiveInteger } from './options';

type StatsOptions = JsonOption & StatsQuery & { byTeam?: boolean };

const TEAM_COLUMNS: Columns<TeamStats['items'][number]> = {
  TEAM: ({ team }) => team ?? '(no team)',
  RUNS: ({ runs }) => runs,
  'FAILURE RATE': (item) =>
    item.failureRate === null
      ? 'no data'
      : `${describePercentage(item.failureRate)}, ${describeFailureRateChange(item)}`,
  'MEDIAN RECOVERY': (item) =>
    item.timeToRecovery.medianSeconds === null
      ? 'no data'
      : `${describeDuration(item.timeToRecovery.medianSeconds)}, ${describeRecoveryChange(item)}`,
  EPISODES: ({ episodes }) => episodes,
  'RED NOW': ({ redCount }) => redCount,
};

export function addStatsCommand(program: Command): void {
  program
    .command('stats')
    .description('show time to recovery, failure rate, the longest red and the flakiest')
    .option('--days <count>', `UTC days (default: ${DEFAULT_PERIOD_DAYS})`, parsePositiveInteger)
    .option('--from <date>', 'the first UTC day, such as 2026-03-01')
    .option('--to <date>', 'the last UTC day, which is included (default: today)')
    .option('--repo <name>', 'one repository')
    .option('--team <name>', 'one team')
    .option('--repos <patterns>', 'such as "acme/*,tools/ci"', collectCommaSeparated)
    .option('--teams <names>', 'several teams together, comma-separated', collectCommaSeparated)
    .addOption(new Option('--by-team', 'a row for each team').conflicts(['repo', 'team', 'repos', 'teams']))
    .addOption(
      new Option('--format <format>', 'print a file, with a row for each day or team')
        .choices(['csv'])
        .conflicts('json'),
    )
    .option('--json', 'print JSON')
    .action(async ({ json, byTeam, ...query }: StatsOptions) => {
      const client = new ApiClient();
      if (query.format) {
        // A file has no place for the warning about an unknown team, whose rows are all zeros.
        if (query.team ?? query.teams) await client.call(ROUTES.getStats, { query: { ...query, format: undefined } });
        await client.printDownload(byTeam ? ROUTES.getTeamStats : ROUTES.getStats, { query });
      } else if (byTeam) {
        const stats = await client.call(ROUTES.getTeamStats, { query });
        printResult({ json }, stats, [describePeriod(stats)]);
        if (!json) printList({}, stats.items, TEAM_COLUMNS, 'No data for this period.');
      } else {
        const stats = await client.call(ROUTES.getStats, { query });
        printResult({ json }, stats, formatStats(stats));
      }
    });
}

function formatStats(stats: Stats): string[] {
  const { days, runs, failures, failureRate, episodes, episodesPerDay, timeToRecovery, longestRed, flakiest } = stats;
  const { count, medianSeconds, p90Seconds } = timeToRecovery;
  const recovery = `median ${describeDuration(medianSeconds ?? 0)}, 90th percentile ${describeDuration(p90Seconds ?? 0)}, of ${count} (${describeRecoveryChange(stats)})`;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', title, ...lines.map((line) => `  ${line}`)] : [];
  return [
    `Days              ${days}, ${describePeriod(stats)}`,
    `Failure rate      ${failureRate === null ? 'no runs' : `${describePercentage(failureRate)}, ${failures} of ${runs} (${describeFailureRateChange(stats)})`}`,
    `Episodes          ${episodes}, ${describeRate(episodesPerDay)} a day`,
    `Time to recovery  ${count > 0 ? recovery : 'no recoveries'}`,
    `Red now           ${stats.redCount}`,
    ...section(
      'Longest red',
      longestRed.map(
        ({ repo, seconds, isStartUnknown }) =>
          `${describeDuration(seconds).padEnd(14)}${repo}${isStartUnknown ? ' (at least)' : ''}`,
      ),
    ),
    ...section(
      'Flakiest',
      flakiest.map(({ repo, workflowName, flakes }) => `${String(flakes).padEnd(14)}${repo}  ${workflowName ?? ''}`),
    ),
  ];
}
