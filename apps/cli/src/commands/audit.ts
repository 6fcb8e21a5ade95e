import { describeAuditChanges, ROUTES, type AuditEntry, type AuditQuery } from '@crowsnest/contracts';
import { Option, type Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { excerpt, printList, type Columns, type JsonOption } from '../output/print';
import { parsePositiveInteger } from './options';

type AuditOptions = JsonOption & Omit<AuditQuery, 'cursor'>;

const COLUMNS: Columns<AuditEntry> = {
  TIME: (entry) => entry.time,
  WHO: (entry) => entry.actor,
  FROM: (entry) => entry.address,
  ACTION: (entry) => entry.action,
  TARGET: (entry) => excerpt(entry.target, 40),
  DETAILS: (entry) => excerpt(describeAuditChanges(entry).join('; '), 100),
};

export function addAuditCommand(program: Command): void {
  program
    .command('audit')
    .description('list or export the audit log, newest first (admin)')
    .option('--actor <login>', 'what one user did')
    .option('--action <action>', 'such as user.updated, or channel for all of its kind')
    .option('--target <text>', 'a part of the name of what changed, or its id')
    .option('--since <time>', 'a date or a time; inclusive')
    .option('--until <time>', 'a date or a time; exclusive')
    .option('--limit <count>', 'at most this many', parsePositiveInteger, 50)
    .addOption(
      new Option('--format <format>', 'print all matches as a file')
        .choices(['csv', 'ndjson'])
        .conflicts(['json', 'limit']),
    )
    .option('--json', 'print a JSON array')
    .action(async ({ json, limit, ...query }: AuditOptions) => {
      const client = new ApiClient();
      if (query.format) await client.printDownload(ROUTES.listAuditEntries, { query });
      else printList({ json }, await client.list(ROUTES.listAuditEntries, query, limit), COLUMNS, 'No entry matches.');
    });
}
