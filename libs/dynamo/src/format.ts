import {
  formatKey,
  formatRecordSchema,
  type FormatRecord,
  type SharedTable,
  type TableSpec,
} from '@crowsnest/entities';
import { assertFormatSupported, SetupError } from '@crowsnest/utils';
import { DocumentStore } from './document-store';
import type { Dynamo } from './dynamo';

/**
 * Migrates tables to the next format. It must be idempotent: it can be interrupted, or run on several replicas at once.
 */
export type StoreMigration = (dynamo: Dynamo) => Promise<void>;

/** Rewrites nothing. It only raises the format, so that an older release refuses data that it would misread. */
export const raiseFormatOnly: StoreMigration = () => Promise.resolve();

/** The format version of one service's tables, which is stored in the last of these tables. */
export class StoreFormat {
  private readonly table: SharedTable;
  private readonly records: DocumentStore<FormatRecord>;

  constructor(
    private readonly dynamo: Dynamo,
    specs: readonly TableSpec[],
  ) {
    this.table = specs.at(-1)?.table as SharedTable;
    this.records = new DocumentStore(dynamo, this.table, formatRecordSchema);
  }

  async read(): Promise<FormatRecord | undefined> {
    return (await this.records.get(formatKey))?.value;
  }

  async write(record: FormatRecord): Promise<void> {
    await this.records.commit(this.records.put(formatKey, record));
  }

  /** A store with no format record is new. It goes through every migration, like a store of format 1. */
  async upgrade(migrations: readonly StoreMigration[]): Promise<void> {
    for (;;) {
      const stored = await this.records.get(formatKey);
      const { format = 0, restoring } = stored?.value ?? {};
      if (restoring)
        throw new SetupError('A restore was cut short. Run `crowsnest restore` again, with the same archive.');
      assertFormatSupported(`The table ${this.table.getName()}`, format, 1 + migrations.length);
      if (format > migrations.length) return;
      await migrations[format - 1]?.(this.dynamo);
      await this.records.commit(
        this.records.put(formatKey, { format: format + 1 }, { expectedVersion: stored?.version ?? 0 }),
      );
    }
  }
}
