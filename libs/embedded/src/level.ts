import { MEGABYTE } from '@crowsnest/contracts';
import { errorCode, errorMessage, SetupError } from '@crowsnest/utils';
import { ClassicLevel, type DatabaseOptions } from 'classic-level';
import { getFreeBytes } from './disk';

export type Snapshot = ReturnType<Level['snapshot']>;

/** Reopening the database flushes its journal, which needs this much free space. */
const MIN_FREE_BYTES_TO_REOPEN = 40 * MEGABYTE;

/**
 * After a failed write, as on a full disk, LevelDB would append later writes after a torn record, report them as
 * synced, and drop them at the next start. To prevent that, writes run one at a time, and the database is reopened
 * after a failure.
 */
export class Level<Value = string> extends ClassicLevel<string, Value> {
  private queue: Promise<unknown> = Promise.resolve();
  private needsReopen = false;

  /** Writes all or nothing, and resolves once it is on disk. An `undefined` value deletes its key. */
  writeDurably(writes: Iterable<[string, Value | undefined]>): Promise<void> {
    return this.enqueueWrite(() => {
      const batch = this.batch();
      for (const [key, value] of writes) {
        if (value === undefined) batch.del(key);
        else batch.put(key, value);
      }
      return batch.write({ sync: true });
    });
  }

  /** Every write goes through this. */
  enqueueWrite(write: () => Promise<void>): Promise<void> {
    const done = this.queue.then(async () => {
      if (this.needsReopen) await this.reopen();
      this.needsReopen = true;
      await write();
      this.needsReopen = false;
    });
    this.queue = done.catch(() => undefined);
    return done;
  }

  /** Resolves once the database is writable. A write that had failed may turn out to have been stored. */
  recover(): Promise<void> {
    return this.enqueueWrite(() => Promise.resolve());
  }

  /** If the disk is too full to reopen the database, it is left open for reads. */
  private async reopen(): Promise<void> {
    if (getFreeBytes(this.location) < MIN_FREE_BYTES_TO_REOPEN) throw new Error('The disk is full');
    await this.close();
    await this.open();
  }
}

export class FolderInUseError extends SetupError {}

export async function openLevel<Value>(path: string, options: DatabaseOptions<string, Value>): Promise<Level<Value>> {
  const level = new Level<Value>(path, options);
  try {
    await level.open();
    return level;
  } catch (error) {
    const { cause = error } = error as { cause?: unknown };
    if (errorCode(cause) === 'LEVEL_LOCKED') throw new FolderInUseError(`${path} is in use by another process.`);
    throw new SetupError(`Cannot open ${path}: ${errorMessage(cause)}`);
  }
}

/** Every key here is ASCII, so this sorts after all that share the prefix. */
export function prefixUpperBound(prefix: string): string {
  return `${prefix}\x7f`;
}

export function sortableNumber(value: number): string {
  return String(value).padStart(16, '0');
}
