import type { Bus } from '@crowsnest/bus';
import type { NumberedEvent, Topic } from '@crowsnest/contracts';
import { OutboxEntities, type SharedTable, type OutboxItem } from '@crowsnest/entities';
import { chunkByLimits, groupBy } from '@crowsnest/utils';
import type { Logger } from 'pino';
import type { Dynamo } from './dynamo';
import { buildPut } from './items';
import { OutboxRelay } from './outbox-relay';
import { OutboxStore } from './outbox-store';
import { commitWriteGroups, type JournalWriter, type Write } from './transactions';

/** Writes to a store, together with the items that will announce them. */
export interface OutboxChange {
  readonly writes: readonly Write[];
  readonly outboxItems: readonly OutboxItem[];
  /** For the journal that it is committed with. */
  readonly journalEntry?: string;
}

export interface OutboxOptions {
  readonly dynamo: Dynamo;
  readonly table: SharedTable;
  readonly bus: Bus;
  readonly topic: Topic;
  readonly logger: Logger;
}

const MAX_ITEM_BYTES = 300_000;

/** Changes a store and announces the change as one step. */
export class Outbox {
  private readonly entities: OutboxEntities;
  private readonly relay: OutboxRelay;

  constructor(private readonly options: OutboxOptions) {
    this.entities = new OutboxEntities(options.table);
    this.relay = new OutboxRelay(new OutboxStore(this.entities), options.bus, options.logger);
  }

  /** One of the writes must make sure, by a condition, that each subject's numbers follow on from its last. */
  prepare(writes: readonly Write[], events: readonly NumberedEvent[], journalEntry?: string): OutboxChange {
    const committedAt = new Date().toISOString();
    const unsent = [...groupBy(events, ({ subject }) => subject)].flatMap(([subject, ofSubject]) => {
      let last = ofSubject[0].subjectsequence - 1;
      const lines = ofSubject.map((event) => JSON.stringify(event));
      return chunkByLimits(lines, { max: MAX_ITEM_BYTES, sizeOf: (line) => Buffer.byteLength(line) + 1 }).map(
        (chunk): OutboxItem => {
          const first = last + 1;
          last += chunk.length;
          return { subject, first, last, topic: this.options.topic, committedAt, events: chunk.join('\n') };
        },
      );
    });
    const puts = unsent.map((item) => buildPut(this.entities.item, item));
    return { writes: [...writes, ...puts], outboxItems: unsent, journalEntry };
  }

  /** Returns false if a condition failed, and then nothing has happened. */
  async commit(prepare: OutboxChange, journal?: JournalWriter): Promise<boolean> {
    return (await this.commitEach([prepare], journal)).has(prepare);
  }

  /** Returns the changes that went through. No two may touch one item. */
  async commitEach(changes: readonly OutboxChange[], journal?: JournalWriter): Promise<Set<OutboxChange>> {
    const done = new Set<OutboxChange>();
    await commitWriteGroups(
      this.options.dynamo,
      changes,
      (committed) => {
        for (const prepare of committed) done.add(prepare);
        this.relay.enqueue(committed.flatMap(({ outboxItems: unsent }) => unsent));
      },
      journal,
    );
    return done;
  }

  /** Of the oldest event that is known to be unpublished; 0 if there is none. */
  get ageSeconds(): number {
    return Math.max(0, (Date.now() - this.relay.oldestAt) / 1000);
  }

  /** Starts publishing, first what an earlier process left. The table must exist. */
  start(): void {
    this.relay.start();
  }

  /** Tries once more to publish what is in hand; the rest stays in the table. */
  close(): Promise<void> {
    return this.relay.stop();
  }
}
