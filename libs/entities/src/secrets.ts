import * as z from 'zod';
import { notifierKeys } from './notifier';

/**
 * Says which fields of a partition's documents are credentials. A document is either one record, or a list of records
 * that each have an `id`. Each of the fields is a string, or is absent. The documents must not expire, because a
 * conversion writes them without an expiry time.
 */
export interface SecretFields {
  /** The table's name without its prefix. */
  readonly table: string;
  readonly partition: string;
  readonly fields: readonly string[];
  /** What messages call one record. */
  readonly noun: string;
}

export const CHANNEL_SECRETS: SecretFields = {
  table: 'notifications',
  partition: notifierKeys.channels.PK,
  fields: ['url', 'secret', 'routingKey', 'headers'],
  noun: 'channel',
};

export const TRACKER_SECRETS: SecretFields = {
  table: 'notifications',
  partition: notifierKeys.trackers.PK,
  fields: ['token'],
  noun: 'tracker',
};

/** Every credential in DynamoDB. Starts, backups and restores check and convert what is listed here. */
export const STORED_SECRETS: readonly SecretFields[] = [CHANNEL_SECRETS, TRACKER_SECRETS];

/** A service that has run with an encryption key records its id, and from then on refuses to start without it. */
export const encryptionRecordKey = { PK: 'ENCRYPTION', SK: 'ENCRYPTION' };

export const encryptionRecordSchema = z.object({ keyId: z.string() });
export type EncryptionRecord = z.infer<typeof encryptionRecordSchema>;
