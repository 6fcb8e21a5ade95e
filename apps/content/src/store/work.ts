import { numberedEvent, type ContentChange, type ContentEvent, type ContentFacts } from '@crowsnest/contracts';
import type { ItemKey, Kind } from '@crowsnest/entities';
import { keyText, Reader } from './reader';

export interface Staged {
  readonly kind: Kind<unknown, unknown>;
  readonly key: ItemKey;
  readonly item: object;
  readonly isRemoved: boolean;
  /** As it was read, for a kind that has one. */
  readonly version?: number;
}

export interface Announcement {
  readonly subject: number;
  readonly number: number;
  readonly time: string;
  readonly change: ContentChange;
  readonly facts: ContentFacts;
}

/**
 * Writes and events that will commit together, laid over what is stored. Reads see them.
 * An item with a `version` is written only if it is still as it was read. Every other item belongs to an account or
 * a repository, which must be read before it and written with it.
 */
export class Work extends Reader {
  readonly staged: Map<string, Staged>;
  readonly events: ContentEvent[] = [];

  constructor(
    beneath: Reader,
    /** Returns the first of `IDS_PER_BLOCK` ids that nothing else has, above all earlier ones. */
    readonly takeIdBlock: () => Promise<number>,
    readonly now: string = new Date().toISOString(),
  ) {
    const staged = new Map<string, Staged>();
    super((key) => {
      const write = staged.get(keyText(key));
      if (!write) return beneath.find(key);
      return Promise.resolve(write.isRemoved ? undefined : { kind: write.kind.name, item: write.item });
    });
    this.staged = staged;
  }

  put<Item extends Key & object, Key>(kind: Kind<Item, Key>, item: NoInfer<Item>): void {
    this.stage(kind, item, false);
  }

  remove<Item extends Key & object, Key>(kind: Kind<Item, Key>, item: NoInfer<Item>): void {
    this.stage(kind, item, true);
  }

  announce({ subject, number, time, change, facts }: Announcement): void {
    this.events.push(
      numberedEvent('content', number, { type: `crowsnest.${change}.v1`, time, subject: String(subject), data: facts }),
    );
  }

  /** Keeps the step's writes only if it does not throw. */
  async attempt<T>(step: (work: Work) => Promise<T>): Promise<T> {
    const overlay = new Work(this, this.takeIdBlock, this.now);
    const result = await step(overlay);
    for (const [key, write] of overlay.staged) this.staged.set(key, write);
    this.events.push(...overlay.events);
    return result;
  }

  private stage(kind: Kind<unknown, unknown>, item: object, isRemoved: boolean): void {
    const key = kind.keyOf(item);
    const version = 'version' in kind.schema.attributes ? (item as { version: number }).version : undefined;
    this.staged.set(keyText(key), { kind, key, item, isRemoved, version });
  }
}
