import { CursorCodec, LIMITS, type DeadLetter, type Page, type PageQuery } from '@crowsnest/contracts';
import { countItems, getIndexedItems, getItem, sortKeySchema } from '@crowsnest/dynamo';
import {
  expiryAfter,
  hasExpired,
  IngestEntities,
  ingestKeys,
  parseStored,
  storedDeadLetterSchema,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { DeleteItemCommand } from 'dynamodb-toolbox/entity/actions/delete';
import { PutItemCommand } from 'dynamodb-toolbox/entity/actions/put';
import { QueryCommand } from 'dynamodb-toolbox/table/actions/query';
import pMap from 'p-map';

const CONCURRENT_PUTS = 16;

const cursors = new CursorCodec('dead-letters', sortKeySchema);

@Injectable()
export class DeadLettersStore {
  constructor(private readonly entities: IngestEntities) {}

  /** A dead letter's id is derived from its record, so storing one twice is harmless. */
  async putAll(deadLetters: readonly DeadLetter[]): Promise<void> {
    const put = (letter: DeadLetter): Promise<unknown> =>
      this.entities.deadLetter
        .build(PutItemCommand)
        .item({
          id: letter.id,
          letter: JSON.stringify(letter),
          expiresAt: expiryAfter(letter.rejectedAt, LIMITS.deadLetterDays),
          ...ingestKeys.deadLetterListing(letter),
        })
        .send();
    await pMap(deadLetters, put, { concurrency: CONCURRENT_PUTS });
  }

  async get(id: string, now: Date): Promise<DeadLetter | undefined> {
    const item = await getItem(this.entities.deadLetter, ingestKeys.deadLetter({ id }));
    return item && !hasExpired(item, now) ? parseStored(storedDeadLetterSchema, item.letter) : undefined;
  }

  async list({ limit, cursor }: PageQuery, now: Date): Promise<Page<DeadLetter>> {
    const before = cursors.decode(cursor);
    const { Items = [] } = await this.entities.table
      .build(QueryCommand)
      .query({ index: 'GSI1', partition: ingestKeys.deadLetters, range: before ? { lt: before } : undefined })
      .options({ reverse: true, limit: limit + 1 })
      .send();
    const { items: entries, nextCursor } = cursors.page(Items, limit, ({ GSI1SK }) => GSI1SK as string);
    const items = await getIndexedItems(this.entities.deadLetter, entries);
    const deadLetters = items
      .filter((item) => !hasExpired(item, now))
      .map((item) => parseStored(storedDeadLetterSchema, item.letter));
    return { items: deadLetters, nextCursor };
  }

  count(): Promise<number> {
    return countItems(this.entities.table, ingestKeys.deadLetters, 'GSI1');
  }

  async remove(id: string): Promise<void> {
    await this.entities.deadLetter.build(DeleteItemCommand).key({ id }).send();
  }
}
