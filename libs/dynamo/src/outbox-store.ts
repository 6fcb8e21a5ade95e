import { BatchWriteCommand } from '@aws-sdk/lib-dynamodb';
import type { OutboxEntities, OutboxItem } from '@crowsnest/entities';
import { QueryCommand, type Query } from 'dynamodb-toolbox/table/actions/query';
import { chunk } from 'es-toolkit';
import pMap from 'p-map';
import type { Dynamo } from './dynamo';
import { retryUnprocessed } from './reads';
import { confirmAbsent } from './transactions';

const MAX_DELETES_PER_CALL = 25;
const CONCURRENT_DELETES = 16;

/** Reads and deletes outbox items. Reads are strongly consistent, and return each subject's oldest items first. */
export class OutboxStore {
  constructor(
    private readonly dynamo: Dynamo,
    private readonly entities: OutboxEntities,
  ) {}

  async *queryAll(): AsyncGenerator<OutboxItem[]> {
    for (const partition of this.entities.keys.partitions) yield* this.pages({ partition });
  }

  queryBySubject(subject: string, upTo: number): AsyncGenerator<OutboxItem[]> {
    const from = this.entities.keys.item({ subject, first: 0 });
    const to = this.entities.keys.item({ subject, first: upTo });
    return this.pages({ partition: from.PK, range: { between: [from.SK, to.SK] } });
  }

  /** Returns true if no item that ends just before one of these is stored, or is about to appear. */
  confirmNoneBefore(items: readonly OutboxItem[]): Promise<boolean> {
    const keys = items.map(({ subject, first }) => this.entities.keys.item({ subject, first: first - 1 }));
    return confirmAbsent(this.dynamo, this.entities.table, keys);
  }

  async remove(items: readonly OutboxItem[]): Promise<void> {
    const { table } = this.entities;
    const name = table.getName();
    const deletes = items.map((item) => ({ DeleteRequest: { Key: this.entities.keys.item(item) } }));
    const send = async (requests: typeof deletes): Promise<typeof deletes> => {
      const response = await table
        .getDocumentClient()
        .send(new BatchWriteCommand({ RequestItems: { [name]: requests } }));
      return (response.UnprocessedItems?.[name] ?? []) as typeof deletes;
    };
    await pMap(chunk(deletes, MAX_DELETES_PER_CALL), (batch) => retryUnprocessed(batch, send), {
      concurrency: CONCURRENT_DELETES,
    });
  }

  private async *pages(query: Query<OutboxEntities['table']>): AsyncGenerator<OutboxItem[]> {
    const { table, item } = this.entities;
    const command = table.build(QueryCommand).entities(item).query(query).options({ consistent: true });
    for await (const { Items = [] } of command.paginate()) if (Items.length > 0) yield Items;
  }
}
