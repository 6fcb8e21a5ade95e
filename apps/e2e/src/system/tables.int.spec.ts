import { DescribeTableCommand, DescribeTimeToLiveCommand } from '@aws-sdk/client-dynamodb';
import { ensureTables } from '@crowsnest/dynamo';
import { tablesByService } from '@crowsnest/entities';
import { Cleanup, Installation, openTestHost } from '@crowsnest/testing';
import { afterAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
const installation = new Installation(cleanup);
afterAll(() => cleanup.run());

const tables = (prefix, ...flags) => installation.run(['tables', ...flags], { DYNAMODB_TABLE_PREFIX: prefix });

describe('crowsnest tables', () => {
  it('lists every table with its service, keys and time to live', async () => {
    const { stdout } = await tables('prod.');
    expect(stdout.split('\n').map((line) => line.split(/ {2,}/).slice(0, 4))).toEqual([
      ['TABLE', 'SERVICE', 'KEY', 'TIME TO LIVE'],
      ['prod.accounts', 'gateway', 'PK, SK', 'expiresAt'],
      ['prod.ingest', 'ingest', 'PK, SK', 'expiresAt'],
      ['prod.to-dos', 'tickets', 'id', '-'],
      ['prod.to-dos-log', 'tickets', 'PK, SK', 'expiresAt'],
      ['prod.content', 'content', 'PK, SK', 'expiresAt'],
      ['prod.notifications', 'notifier', 'PK, SK', 'expiresAt'],
      ['prod.diagnoses', 'diagnosis', 'PK, SK', 'expiresAt'],
      [''],
    ]);
    expect(stdout).toContain('repo-status (repo, status) ALL; status-lastSeenAt (listShard, listOrder) ALL');
  });

  it('prints for Terraform what the services would create', async () => {
    const { dynamo } = await openTestHost(cleanup);
    const specs = Object.values(tablesByService(dynamo)).flat();
    await ensureTables(dynamo, specs, true);
    const resources = (await tables(dynamo.tablePrefix, '--terraform')).stdout.split(/^resource /m).slice(1);
    expect(resources).toHaveLength(specs.length);

    for (const text of resources.map((resource) => resource.replace(/\s+/g, ' '))) {
      const TableName = /name = "(.+?)"/.exec(text)[1];
      const { Table } = await dynamo.client.send(new DescribeTableCommand({ TableName }));
      const expiry = (await dynamo.client.send(new DescribeTimeToLiveCommand({ TableName }))).TimeToLiveDescription;
      const found = (pattern) => [...text.matchAll(pattern)].map(([, ...groups]) => groups.join(' '));
      const keys = (schema) => schema.map(({ AttributeName, KeyType }) => `${AttributeName} ${KeyType}`);

      expect(found(/(?:hash|range)_key = "(\w+)"/g)).toEqual(Table.KeySchema.map((key) => key.AttributeName));
      expect(found(/attribute { name = "(\w+)" type = "(\w)" }/g).sort()).toEqual(
        Table.AttributeDefinitions.map((each) => `${each.AttributeName} ${each.AttributeType}`).sort(),
      );
      const key = 'key_schema { attribute_name = "(\\w+)" key_type = "(\\w+)" }';
      expect(found(RegExp(`_index { name = "(\\S+)" projection_type = "(\\w+)" ${key} ${key} }`, 'g')).sort()).toEqual(
        Table.GlobalSecondaryIndexes.map((index) =>
          [index.IndexName, index.Projection.ProjectionType, ...keys(index.KeySchema)].join(' '),
        ).sort(),
      );
      expect(found(/ttl { attribute_name = "(\w+)" enabled = true }/g)[0]).toBe(expiry.AttributeName);
    }
  });

  it('keeps the prefix out of labels, and refuses one that DynamoDB would', async () => {
    expect((await tables('1.x-', '--terraform')).stdout).toMatch(
      /"crowsnest_to_dos_log" {\n +name += "1.x-to-dos-log"/,
    );
    expect(await tables('${var.x}', '--terraform')).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('DYNAMODB_TABLE_PREFIX must be'),
    });
  });
});
