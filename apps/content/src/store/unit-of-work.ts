import { numberedEvent, type ContentChange, type ContentEvent, type ContentEventData } from '@crowsnest/contracts';
import type { Write } from '@crowsnest/dynamo';
import { toKeyText, type EntityDefinition, type ItemKey } from '@crowsnest/entities';
import { Reader, type FoundItem } from './reader';

export interface StagedWrite {
  readonly kind: EntityDefinition<unknown, unknown>;
  readonly key: ItemKey;
  readonly item: object;
  readonly isRemoved: boolean;
  /** The version that was read, for kinds that have one. */
  readonly version?: number;
}

/** What the table held at a key when it was read. */
export interface Read {
  readonly found: FoundItem | undefined;
}

export interface PendingEvent {
  readonly subject: number;
  readonly number: number;
  readonly time: string;
  readonly change: ContentChange;
  readonly details: ContentEventData;
}

/**
 * Collects writes and events for one transaction. Reads through it see its writes. An item that was read is written only
 * if it is still as it was read. Each item belongs to an account or a repository, which must be read before it and
 * written with it.
 */
export class UnitOfWork extends Reader {
  readonly staged: Map<string, StagedWrite>;
  readonly events: ContentEvent[] = [];
  /** Writes to other kinds of item that must commit with the change, such as its audit entry. */
  readonly otherWrites: Write[] = [];
  private readonly reads: Map<string, Read>;

  constructor(
    base: Reader,
    /** Reserves `IDS_PER_BLOCK` new ids, which are higher than all earlier ones, and returns the first. */
    readonly takeIdBlock: () => Promise<number>,
    readonly now: string = new Date().toISOString(),
  ) {
    const staged = new Map<string, StagedWrite>();
    const reads = new Map<string, Read>();
    super(async (key) => {
      const keyText = toKeyText(key);
      const write = staged.get(keyText);
      if (write) return write.isRemoved ? undefined : { kind: write.kind.name, item: write.item };
      const found = await base.find(key);
      reads.set(keyText, { found });
      return found;
    });
    this.staged = staged;
    this.reads = reads;
  }

  put<Item extends Key & object, Key>(kind: EntityDefinition<Item, Key>, item: NoInfer<Item>): void {
    this.stage(kind, item, false);
  }

  remove<Item extends Key & object, Key>(kind: EntityDefinition<Item, Key>, item: NoInfer<Item>): void {
    this.stage(kind, item, true);
  }

  /**
   * Makes the transaction depend on an item that it does not change. This is for an item that another one leads to, and
   * that may only seem to be missing or different because half of a transaction is visible.
   */
  async guard<Item extends Key & object, Key extends object>(
    kind: EntityDefinition<Item, Key>,
    key: NoInfer<Key>,
  ): Promise<void> {
    const item = await this.get(kind, key);
    this.stage(kind, item ?? key, item === undefined);
  }

  /** Returns nothing if the item was not read. */
  getRead(key: ItemKey): Read | undefined {
    return this.reads.get(toKeyText(key));
  }

  emit({ subject, number, time, change, details }: PendingEvent): void {
    this.events.push(
      numberedEvent('content', number, {
        type: `crowsnest.${change}.v1`,
        time,
        subject: String(subject),
        data: details,
      }),
    );
  }

  /** Keeps the step's writes only if it does not throw. */
  async attempt<T>(step: (unit: UnitOfWork) => Promise<T>): Promise<T> {
    const overlay = new UnitOfWork(this, this.takeIdBlock, this.now);
    const result = await step(overlay);
    for (const [key, write] of overlay.staged) this.staged.set(key, write);
    this.events.push(...overlay.events);
    this.otherWrites.push(...overlay.otherWrites);
    return result;
  }

  private stage(kind: EntityDefinition<unknown, unknown>, item: object, isRemoved: boolean): void {
    const key = kind.getKey(item);
    const version = 'version' in kind.schema.attributes ? (item as { version: number }).version : undefined;
    this.staged.set(toKeyText(key), { kind, key, item, isRemoved, version });
  }
}
