import { ROUTES, toChartUrl, type StarChart } from '@crowsnest/contracts';
import type { Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { formatAge, printList, printResult, type Columns, type JsonOption } from '../output/print';
import { parsePositiveInteger } from './options';

interface ChartOptions extends JsonOption {
  readonly dark?: boolean;
  readonly log?: boolean;
  readonly byAge?: boolean;
  readonly days?: number;
}

const COLUMNS: Columns<StarChart> = {
  ID: (chart) => chart.id,
  REPOSITORIES: (chart) => chart.repos.map(({ fullName }) => fullName).join(', '),
  BY: (chart) => chart.createdBy,
  CREATED: (chart) => formatAge(chart.createdAt),
};

export function addChartCommands(program: Command): void {
  const chart = program.command('chart').description('create, list and revoke SVG star charts');
  chart
    .command('create')
    .description('create a star chart, and print its URL (it is shown only once)')
    .argument('<repos...>', 'public repositories, as owner/name or URLs')
    .option('--dark', 'for a dark page')
    .option('--log', 'with a log scale')
    .option('--by-age', "start each line at its repository's creation")
    .option('--days <count>', 'only this many days', parsePositiveInteger)
    .option('--json', 'print JSON')
    .action(async (repos: string[], { json, dark, log, byAge, days }: ChartOptions) => {
      const issued = await new ApiClient().call(ROUTES.createStarChart, { body: { repos } });
      const url = toChartUrl(issued.url, {
        theme: dark ? 'dark' : undefined,
        scale: log ? 'log' : undefined,
        align: byAge ? 'age' : undefined,
        days,
      });
      printResult({ json }, { ...issued, url }, [url]);
    });
  chart
    .command('list')
    .description("list my star charts, or as an admin everyone's")
    .option('--json', 'print a JSON array')
    .action(async (options: JsonOption) =>
      printList(options, await new ApiClient().list(ROUTES.listStarCharts), COLUMNS, 'No charts.'),
    );
  chart
    .command('revoke')
    .description('revoke a star chart')
    .argument('<id>', 'as `chart list` shows it')
    .action(async (id: string) => {
      await new ApiClient().call(ROUTES.revokeStarChart, { id });
      console.log('Revoked.');
    });
}
