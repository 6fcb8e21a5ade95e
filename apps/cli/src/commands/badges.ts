import { ALL_REPOS, ROUTES, type Badge } from '@crowsnest/contracts';
import type { Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { formatAge, printList, printResult, type Columns, type JsonOption } from '../output/print';

const COLUMNS: Columns<Badge> = {
  ID: (badge) => badge.id,
  REPOSITORIES: (badge) => badge.repo,
  TEAM: (badge) => badge.team,
  BY: (badge) => badge.createdBy,
  CREATED: (badge) => formatAge(badge.createdAt),
};

export function addBadgeCommands(program: Command): void {
  const badge = program.command('badge').description('create, list and revoke SVG badges');
  badge
    .command('create')
    .description('create a badge, and print its URL (it is shown only once)')
    .argument('[repo]', 'a name, or a pattern such as "acme/*"', ALL_REPOS)
    .option('--team <name>', "only this team's")
    .option('--json', 'print JSON')
    .action(async (repo: string, { json, team }: JsonOption & { team?: string }) => {
      const issued = await new ApiClient().call(ROUTES.createBadge, { body: { repo, team } });
      printResult({ json }, issued, [issued.url]);
    });
  badge
    .command('list')
    .description('list badges')
    .option('--json', 'print a JSON array')
    .action(async (options: JsonOption) =>
      printList(options, await new ApiClient().list(ROUTES.listBadges), COLUMNS, 'No badges.'),
    );
  badge
    .command('revoke')
    .description('revoke a badge')
    .argument('<id>', 'as `badge list` shows it')
    .action(async (id: string) => {
      await new ApiClient().call(ROUTES.revokeBadge, { id });
      console.log('Revoked.');
    });
}
