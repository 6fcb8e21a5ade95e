import {
  auditEntrySchema,
  CursorCodec,
  isSameName,
  LIMITS,
  type AuditEntry,
  type AuditQuery,
  type Page,
} from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import { Injectable } from '@nestjs/common';
import { stringify } from 'csv-stringify/sync';
import { Readable } from 'node:stream';
import { AuditStore } from '../storage/audit.store';

const cursors = new CursorCodec('audit', sortKeySchema);
const COLUMNS = Object.keys(auditEntrySchema.shape);

@Injectable()
export class AuditService {
  constructor(private readonly store: AuditStore) {}

  /** If few entries match, the page is short, and its cursor leads to the rest. */
  async list(query: AuditQuery): Promise<Page<AuditEntry>> {
    const items: AuditEntry[] = [];
    let readCount = 0;
    let last = '';
    for await (const { position, entry } of this.store.scan(query.since, cursors.decode(query.cursor) ?? query.until)) {
      const isMatch = matches(entry, query);
      if ((isMatch && items.length === query.limit) || readCount++ === LIMITS.auditEntriesReadPerPage)
        return { items, nextCursor: cursors.encode(last) };
      if (isMatch) items.push(entry);
      last = position;
    }
    return { items, nextCursor: null };
  }

  export(query: AuditQuery): Readable {
    return Readable.from(this.getLines(query), { objectMode: false });
  }

  private async *getLines(query: AuditQuery): AsyncGenerator<string> {
    const isCsv = query.format === 'csv';
    if (isCsv) yield stringify([COLUMNS], { bom: true });
    for await (const { entry } of this.store.scan(query.since, query.until)) {
      if (matches(entry, query))
        yield isCsv ? stringify([entry], { columns: COLUMNS, escape_formulas: true }) : `${JSON.stringify(entry)}\n`;
    }
  }
}

function matches(entry: AuditEntry, { actor, action, target }: AuditQuery): boolean {
  return (
    (!actor || isSameName(entry.actor ?? '', actor)) &&
    (!action || entry.action === action || entry.action.startsWith(`${action}.`)) &&
    (!target || entry.target.toLowerCase().includes(target.toLowerCase()) || isSameName(entry.targetId ?? '', target))
  );
}
