import { codeOf, messageOf, SetupError } from '@crowsnest/flow';
import { ClassicLevel, type DatabaseOptions } from 'classic-level';

export type Level<Value = string> = ClassicLevel<string, Value>;

export class FolderInUseError extends SetupError {}

export async function openLevel<Value>(path: string, options: DatabaseOptions<string, Value>): Promise<Level<Value>> {
  const level = new ClassicLevel<string, Value>(path, options);
  try {
    await level.open();
    return level;
  } catch (error) {
    const { cause = error } = error as { cause?: unknown };
    if (codeOf(cause) === 'LEVEL_LOCKED') throw new FolderInUseError(`${path} is in use by another process.`);
    throw new SetupError(`Cannot open ${path}: ${messageOf(cause)}`);
  }
}

/** Writes all or nothing, and resolves once it is on disk. An `undefined` value deletes its key. */
export async function writeDurably<Value>(
  level: Level<Value>,
  writes: Iterable<[string, Value | undefined]>,
): Promise<void> {
  const batch = level.batch();
  for (const [key, value] of writes) {
    if (value === undefined) batch.del(key);
    else batch.put(key, value);
  }
  await batch.write({ sync: true });
}

/** Every key here is ASCII, so this sorts after all that share the prefix. */
export function afterPrefix(prefix: string): string {
  return `${prefix}\x7f`;
}

export function sortableNumber(value: number): string {
  return String(value).padStart(16, '0');
}
