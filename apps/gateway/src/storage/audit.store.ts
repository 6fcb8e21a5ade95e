import { auditEntrySchema, LIMITS, type AuditEntry } from '@crowsnest/contracts';
import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import { AccountEntities, accountKeys, expiryAfter } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { addMilliseconds, DAY_MS } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { uniqBy } from 'es-toolkit';

const PAGE_SIZE = 250;

@Injectable()
export class AuditStore {
  private readonly entries: DocumentStore<AuditEntry>;

  constructor(
    dynamo: Dynamo,
    { table }: AccountEntities,
    private readonly clock: Clock,
  ) {
    this.entries = new DocumentStore(dynamo, table, auditEntrySchema, { now: clock.now });
  }

  /** An entry that is stored already is never overwritten. */
  add(entries: readonly AuditEntry[]): Promise<void> {
    return this.entries.commitEach(
      uniqBy(entries, ({ id }) => id).map((entry) =>
        this.entries.put(accountKeys.auditEntry(entry), entry, {
          expectedVersion: 0,
          expiresAt: expiryAfter(entry.time, LIMITS.auditDays),
        }),
      ),
    );
  }

  /** Yields entries, newest first. `before` is a time or the position of an entry, and is exclusive. */
  async *scan(
    since: string | undefined,
    before: string | undefined,
  ): AsyncGenerator<{ position: string; entry: AuditEntry }> {
    const now = this.clock.now().toISOString();
    const oldestMonth = accountKeys.auditMonth(addMilliseconds(now, -LIMITS.auditDays * DAY_MS));
    // Another machine's clock may be ahead.
    const month = new Date(addMilliseconds(now, DAY_MS).slice(0, 7));
    for (; accountKeys.auditMonth(month.toISOString()) >= oldestMonth; month.setUTCMonth(month.getUTCMonth() - 1)) {
      const options = { from: since, after: before, isDescending: true, pageSize: PAGE_SIZE };
      for await (const { key, value } of this.entries.query(accountKeys.auditMonth(month.toISOString()), options))
        yield { position: key.SK, entry: value };
    }
  }
}
