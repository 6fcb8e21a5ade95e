import { describeDuration, describePercentage, describeRate, ROUTES, type Stats } from '@crowsnest/contracts';
import type { Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { printResult, type JsonOption } from '../output/print';
import { parsePositiveInteger } from './options';

export function addStatsCommand(program: Command): void {
  program
    .command('stats')
    .description('show time to recovery, failure rate, the longest red and the flakiest')
    .option('--days <count>', 'UTC days, today included', parsePositiveInteger, 30)
    .option('--repo <name>', 'one repository')
    .option('--team <name>', 'one team')
    .option('--json', 'print JSON')
    .action(async ({ json, ...query }: JsonOption & { days: number; repo?: string; team?: string }) => {
      const stats = await new ApiClient().call(ROUTES.getStats, { query });
      printResult({ json }, stats, formatStats(stats));
    });
}

function formatStats({
  days,
  runs,
  failures,
  failureRate,
  episodes,
  episodesPerDay,
  timeToRecovery,
  longestRed,
  flakiest,
}: Stats): string[] {
  const { count, medianSeconds, p90Seconds } = timeToRecovery;
  const recovery = `median ${describeDuration(medianSeconds ?? 0)}, 90th percentile ${describeDuration(p90Seconds ?? 0)}, of ${count}`;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', title, ...lines.map((line) => `  ${line}`)] : [];
  return [
    `Days              ${days}`,
    `Failure rate      ${failureRate === null ? 'no runs' : `${describePercentage(failureRate)}, ${failures} of ${runs}`}`,
    `Episodes          ${episodes}, ${describeRate(episodesPerDay)} a day`,
    `Time to recovery  ${count > 0 ? recovery : 'no recoveries'}`,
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
