import { MEGABYTE } from '@crowsnest/contracts';
import { errorCode, errorMessage, SetupError } from '@crowsnest/utils';
import { ClassicLevel, type DatabaseOptions } from 'classic-level';
import { freeBytesAt } from './disk';

export type Snapshot = ReturnType<Level['snapshot']>;

/** Opening it again writes out all that its journal holds. */
const ROOM_TO_REOPEN_BYTES = 40 * MEGABYTE;

/**
 * After a write has failed, as on a full disk, LevelDB would append the next ones behind a torn record, report them
 * as synced, and drop them at the next start. So writes take turns, and after a failure it is opened again first.
 */
export class Level<Value = string> extends ClassicLevel<string, Value> {
  private turn: Promise<unknown> = Promise.resolve();
  private isTorn = false;

  /** Writes all or nothing, and resolves once it is on disk. An `undefined` value deletes its key. */
  writeDurably(writes: Iterable<[string, Value | undefined]>): Promise<void> {
    return this.change(() => {
      const batch = this.batch();
      for (const [key, value] of writes) {
        if (value === undefined) batch.del(key);
        else batch.put(key, value);
      }
      return batch.write({ sync: true });
    });
  }

  /** Every write goes through this. */
  change(write: () => Promise<void>): Promise<void> {
    const done = this.turn.then(async () => {
      if (this.isTorn) await this.reopen();
      this.isTorn = true;
      await write();
      this.isTorn = false;
    });
    this.turn = done.catch(() => undefined);
    return done;
  }

  /** Resolves once it can be written. A write that had failed may then be there after all. */
  mend(): Promise<void> {
    return this.change(() => Promise.resolve());
  }

  /** Without the room it stays open, so that it can be read. */
  private async reopen(): Promise<void> {
    if (freeBytesAt(this.location) < ROOM_TO_REOPEN_BYTES) throw new Error('The disk is full');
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
export function afterPrefix(prefix: string): string {
  return `${prefix}\x7f`;
}

export function sortableNumber(value: number): string {
  return String(value).padStart(16, '0');
}
