import { Issue, Milestone, PRComment, Repository } from '@crowsnest/entities';
import { setImmediate } from 'node:timers/promises';
import { RepoEdit } from '../../model/repo-edit';
import { UnitOfWork } from '../../store/unit-of-work';
import { WriteQueues } from '../../store/write-queues';
import { getBlockNumber } from '../../summaries/thread-summary';
import { isCopy, type CopyEdit } from './copy-edit';

/** A transaction holds 100 writes. The item that reaches this limit adds up to 8, and the outbox needs a few. */
const MAX_WRITES = 80;
/** A character takes up to 6 bytes in an event and 3 in an item, and a transaction holds 3.5 MB. */
const MAX_TEXT_CHARACTERS = 100_000;
const PREFETCHED_ITEMS = 40;

/** The repository was detached or deleted while it was being synced. */
export class MirrorEndedError extends Error {}

export interface ItemWriter<Item> {
  /** Reads what `write` will need. It is called for many items at once, so that their reads share one request. */
  readonly prefetch?: (edit: CopyEdit, item: Item) => Promise<unknown>;
  readonly write: (edit: CopyEdit, item: Item) => Promise<unknown>;
}

/** Runs the writes to one mirror. */
export class CopyWriter {
  constructor(
    private readonly queues: WriteQueues,
    private readonly scope: string,
  ) {}

  edit<T>(step: (edit: CopyEdit) => T | Promise<T>): Promise<T> {
    return this.queues.run(this.scope, async (unit) => {
      const repo = await unit.get(Repository, { scope: this.scope });
      if (!isCopy(repo)) throw new MirrorEndedError();
      return step(new RepoEdit(unit, repo, null) as CopyEdit);
    });
  }

  /** Writes the items in as few transactions as they fit in, and lets other work run between those. */
  async writeAll<Item>(items: readonly Item[], { prefetch, write }: ItemWriter<Item>): Promise<void> {
    for (let done = 0; done < items.length; await setImmediate()) {
      const batch = items.slice(done, done + PREFETCHED_ITEMS);
      done += await this.edit(async (edit) => {
        if (prefetch) await Promise.all(batch.map((item) => prefetch(edit, item)));
        for (const [index, item] of batch.entries()) {
          await write(edit, item);
          if (isFull(edit.unit)) return index + 1;
        }
        return batch.length;
      });
    }
  }
}

function isFull({ staged }: UnitOfWork): boolean {
  let characters = 0;
  // Each block of summaries that changes takes a write too.
  const blocks = new Set<number>();
  for (const { item } of staged.values()) {
    const { body, content, description, issue_number, pr_number } = item as Partial<Issue & PRComment & Milestone>;
    characters += (body ?? content ?? description)?.length ?? 0;
    const number = issue_number ?? pr_number;
    if (number !== undefined) blocks.add(getBlockNumber(number));
  }
  return staged.size + blocks.size >= MAX_WRITES || characters >= MAX_TEXT_CHARACTERS;
}
