import type { IndexLayout, TableLayout } from './layouts';

type Lines = readonly string[];

const HEADING = '# Printed by `crowsnest tables --terraform`, for the AWS provider 6.29 or later.';

/** Laid out as `terraform fmt` would. A resource's label has no prefix, so references to it suit any installation. */
export function formatTerraform(tables: readonly TableLayout[], prefix: string): string {
  const resources = tables.map((table) => tableResource(table, table.name.slice(prefix.length).replaceAll('-', '_')));
  return [HEADING, ...resources.map((lines) => lines.join('\n'))].join('\n\n');
}

function tableResource(table: TableLayout, label: string): Lines {
  const { name, billingMode, partitionKey, sortKey, expiryAttribute } = table;
  return block(
    `resource "aws_dynamodb_table" "crowsnest_${label}"`,
    { name, billing_mode: billingMode, hash_key: partitionKey, range_key: sortKey, deletion_protection_enabled: true },
    ...table.attributes.map((attribute) => block('attribute', attribute)),
    ...table.indexes.map(indexBlock),
    ...(expiryAttribute ? [block('ttl', { attribute_name: expiryAttribute, enabled: true })] : []),
  );
}

/** The provider has deprecated `hash_key` and `range_key` in an index, though not in a table. */
function indexBlock({ name, projection, partitionKey, sortKey }: IndexLayout): Lines {
  return block(
    'global_secondary_index',
    { name, projection_type: projection },
    block('key_schema', { attribute_name: partitionKey, key_type: 'HASH' }),
    ...(sortKey ? [block('key_schema', { attribute_name: sortKey, key_type: 'RANGE' })] : []),
  );
}

/** DynamoDB's names hold no `$` or `%`, so JSON's quoting is enough. */
function block(header: string, values: Record<string, string | boolean | null>, ...inner: Lines[]): Lines {
  const given = Object.entries(values).filter(([, value]) => value !== null);
  const width = Math.max(...given.map(([name]) => name.length));
  const body = [
    ...given.map(([name, value]) => `${name.padEnd(width)} = ${JSON.stringify(value)}`),
    ...inner.flatMap((lines) => ['', ...lines]),
  ];
  return [`${header} {`, ...body.map((line) => line && `  ${line}`), '}'];
}
