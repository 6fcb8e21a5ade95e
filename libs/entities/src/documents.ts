import { Entity } from 'dynamodb-toolbox/entity';
import { item, number, string } from 'dynamodb-toolbox/schema';
import * as z from 'zod';
import type { ItemKey, SharedTable } from './tables';

export class DocumentEntities {
  /** An item that holds one JSON document. `DocumentStore` reads and writes it. */
  readonly document = new Entity({
    name: 'Document',
    table: this.table,
    timestamps: false,
    schema: item({
      PK: string().key(),
      SK: string().key(),
      json: string(),
      version: number(),
      expiresAt: number().optional(),
    }),
  });

  constructor(readonly table: SharedTable) {}
}

export const leaseKey = (job: string): ItemKey => ({ PK: `LEASE#${job}`, SK: 'LEASE' });

export const leaseSchema = z.object({
  holder: z.string(),
  /** When the lease expires, in epoch milliseconds. */
  until: z.number(),
});
export type LeaseRecord = z.infer<typeof leaseSchema>;

export const formatKey = { PK: 'FORMAT', SK: 'FORMAT' };

export const formatRecordSchema = z.object({
  format: z.number(),
  /** The checksum of an archive whose restore has not finished. */
  restoring: z.string().optional(),
});
export type FormatRecord = z.infer<typeof formatRecordSchema>;
