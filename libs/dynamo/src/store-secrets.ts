import type { Keyring } from '@crowsnest/encryption';
import {
  encryptionRecordKey,
  encryptionRecordSchema,
  STORED_SECRETS,
  type EncryptionRecord,
  type SharedTable,
  type TableSpec,
} from '@crowsnest/entities';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import * as z from 'zod';
import { DocumentStore, type StoredDocument } from './document-store';
import type { Dynamo } from './dynamo';
import { isTableUsable } from './ensure-tables';
import { SecretCodec } from './secret-codec';

interface SecretDocument {
  readonly codec: SecretCodec;
  readonly store: DocumentStore<unknown>;
  readonly stored: StoredDocument<unknown>;
}

/** Checks and converts all secrets in one service's tables. The id of their key is stored in the last table. */
export class StoreSecrets {
  private readonly recordTable: SharedTable;
  private readonly records: DocumentStore<EncryptionRecord>;

  constructor(
    private readonly dynamo: Dynamo,
    private readonly specs: readonly TableSpec[],
    private readonly keyring: Keyring,
  ) {
    this.recordTable = specs.at(-1)?.table as SharedTable;
    this.records = new DocumentStore(dynamo, this.recordTable, encryptionRecordSchema);
  }

  /** Throws if the key is missing or wrong. It writes nothing, and the tables need not exist. */
  async assertReadable(): Promise<void> {
    if (!(await this.hasTables())) return;
    await this.readRecord();
    for await (const { codec, stored } of this.listDocuments()) codec.reencrypt(stored.key, stored.value);
  }

  /**
   * Encrypts every secret with the newest key, and returns how many items changed. Each write depends on the item being
   * as it was read, so this can be interrupted, and can run beside edits and on several replicas at once.
   */
  async reencrypt(): Promise<number> {
    const keyId = this.keyring.currentKeyId;
    if (!keyId || !(await this.hasTables())) return 0;
    // The record comes first: of two replicas that start with different keys, the second is refused here.
    await retryOnConflict(async () => {
      const before = await this.readRecord();
      if (before?.value.keyId === keyId) return;
      if (!(await this.records.commit(this.records.replace(encryptionRecordKey, before, { keyId }))))
        return VERSION_CONFLICT;
    });
    return this.rewriteDocuments(({ codec, stored }) => codec.reencrypt(stored.key, stored.value));
  }

  /** Names the records whose secrets cannot be decrypted. */
  async findUnreadable(): Promise<string[]> {
    if (!(await this.hasTables())) return [];
    const names: string[] = [];
    for await (const { codec, stored } of this.listDocuments())
      names.push(...codec.dropUnreadable(stored.key, stored.value).dropped);
    return names;
  }

  /** Deletes those records, so that the service can start without the key that they need. */
  async discardUnreadable(): Promise<void> {
    if (!(await this.hasTables())) return;
    await this.rewriteDocuments(({ codec, stored }) => codec.dropUnreadable(stored.key, stored.value).kept);
    const record = await this.records.get(encryptionRecordKey);
    if (record && !this.keyring.hasKey(record.value.keyId))
      await this.records.commit(this.records.delete(encryptionRecordKey, record.version));
  }

  private async hasTables(): Promise<boolean> {
    return (await Promise.all(this.specs.map((spec) => isTableUsable(this.dynamo, spec)))).every(Boolean);
  }

  private async readRecord(): Promise<StoredDocument<EncryptionRecord> | undefined> {
    const record = await this.records.get(encryptionRecordKey);
    this.keyring.assertHasKey(record?.value.keyId, `the table ${this.recordTable.getName()}`);
    return record;
  }

  /** Documents are read without their schema, so that a rewrite keeps every other field as it is. */
  private async *listDocuments(): AsyncGenerator<SecretDocument> {
    for (const spec of STORED_SECRETS) {
      const table = this.specs.find(({ table }) => table.getName() === this.dynamo.tablePrefix + spec.table)?.table;
      if (!table) continue;
      const store = new DocumentStore(this.dynamo, table as SharedTable, z.unknown());
      const codec = new SecretCodec(this.keyring, spec);
      for await (const stored of store.query(spec.partition)) yield { codec, store, stored };
    }
  }

  /** If `rewrite` returns undefined, the document is deleted. */
  private async rewriteDocuments(rewrite: (document: SecretDocument) => unknown): Promise<number> {
    let changedCount = 0;
    await retryOnConflict(async () => {
      for await (const document of this.listDocuments()) {
        const { store, stored } = document;
        const after = rewrite(document);
        if (JSON.stringify(after) === stored.json) continue;
        if (!(await store.commit(store.replace(stored.key, stored, after)))) return VERSION_CONFLICT;
        changedCount++;
      }
    });
    return changedCount;
  }
}
