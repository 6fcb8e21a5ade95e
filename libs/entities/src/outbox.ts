import { Entity, type FormattedItem } from 'dynamodb-toolbox/entity';
import { item, number, string } from 'dynamodb-toolbox/schema';
import { getShard, listShardKeys, padNumber, type ItemKey, type SharedTable } from './tables';

/**
 * Never change this number: the relay would no longer find a subject's older unpublished events before its newer ones.
 */
const OUTBOX_SHARDS = 16;

export const outboxKeys = {
  partitions: listShardKeys('OUTBOX', OUTBOX_SHARDS),
  getPartition: (subject: string): string => `OUTBOX#${getShard(subject, OUTBOX_SHARDS)}`,
  item: ({ subject, first, position = first }: { subject: string; first: number; position?: number }): ItemKey => ({
    PK: outboxKeys.getPartition(subject),
    SK: `${subject}#${padNumber(position)}`,
  }),
};

export class OutboxEntities {
  /** Consecutive events about one subject that are committed but not yet known to be published. */
  readonly item = new Entity({
    name: 'Unsent',
    table: this.table,
    timestamps: false,
    schema: item({
      subject: string().key(),
      first: number().key(),
      last: number(),
      /** The number in its key. It is `last`, so that the next item knows this key. Format 1 has none, and used `first`. */
      position: number().key().optional(),
      topic: string(),
      committedAt: string(),
      /** The events as JSON, one on each line. */
      events: string(),
    }),
    computeKey: outboxKeys.item,
  });

  constructor(readonly table: SharedTable) {}
}

export type OutboxItem = FormattedItem<OutboxEntities['item']>;
