import { readTablePrefix } from '@crowsnest/settings';
import { Option, type Command } from 'commander';
import { printList, type JsonOption } from '../output/print';
import type { KeyLayout, TableLayout } from '../tables/layouts';
import { formatTerraform } from '../tables/terraform';

export function addTablesCommand(program: Command): void {
  program
    .command('tables')
    .description('print the DynamoDB tables that the services need, with DYNAMODB_TABLE_PREFIX; it makes no request')
    .option('--json', 'print JSON')
    .addOption(new Option('--terraform', "print resources for Terraform's AWS provider").conflicts('json'))
    .action(async (options: JsonOption & { terraform?: boolean }) => {
      const prefix = readTablePrefix(process.env);
      // On demand, since it loads the AWS SDK.
      const tables = (await import('../tables/layouts')).getTableLayouts(prefix);
      if (options.terraform) console.log(formatTerraform(tables, prefix));
      else printList(options, tables, COLUMNS, 'No tables.');
    });
}

const formatKey = ({ partitionKey, sortKey }: KeyLayout): string => [partitionKey, sortKey].filter(Boolean).join(', ');

const COLUMNS = {
  TABLE: ({ name }: TableLayout) => name,
  SERVICE: ({ service }: TableLayout) => service,
  KEY: formatKey,
  'TIME TO LIVE': ({ expiryAttribute }: TableLayout) => expiryAttribute,
  INDEXES: ({ indexes }: TableLayout) =>
    indexes.map((index) => `${index.name} (${formatKey(index)}) ${index.projection}`).join('; '),
};
