/** An archive is written beside its final path, under a name that says which process is writing it. */
import { createHash } from 'node:crypto';
import { existsSync, readlinkSync, rmSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import type { Cleanup } from '@crowsnest/platform';
import { DAY_MS, errorCode } from '@crowsnest/utils';
import { hasArchiveSignature } from './archive';

/** The first release wrote no machine id. */
const PARTIAL_NAME = /\.(?<pid>\d+)(?:-(?<machine>[0-9a-f]{12}))?\.partial$/;
const PID_NAMESPACE = '/proc/self/ns/pid';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Returns the path to write to. That file is removed when the command ends or is interrupted. */
export async function reservePartialFile(path: string, cleanup: Cleanup): Promise<string> {
  await removeAbandoned(dirname(path));
  const partialPath = `${path}.${process.pid}-${getMachineId()}.partial`;
  const removeAndExit = (signal: NodeJS.Signals): void => {
    rmSync(partialPath, { force: true });
    // The listener has been removed, so the signal now has its default effect.
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, removeAndExit);
  cleanup.add(async () => {
    await rm(partialPath, { force: true }).catch(() => undefined);
    for (const signal of SIGNALS) process.off(signal, removeAndExit);
  });
  return partialPath;
}

/** A failure is ignored: the file may be another user's, and a folder that cannot be used is reported by the write. */
async function removeAbandoned(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const writer = PARTIAL_NAME.exec(name)?.groups;
    if (writer) await removeIfAbandoned(join(folder, name), Number(writer.pid), writer.machine).catch(() => undefined);
  }
}

async function removeIfAbandoned(path: string, pid: number, machine: string | undefined): Promise<void> {
  const stats = await lstat(path);
  // Other programs name their files as the first release did.
  if (!stats.isFile() || (!machine && !(await hasArchiveSignature(path)))) return;
  // The folder may be shared with another host or container, whose processes cannot be seen from here.
  const isAbandoned = machine === getMachineId() ? !isAnotherProcess(pid) : Date.now() - stats.mtimeMs > DAY_MS;
  if (isAbandoned) await rm(path);
}

/** Identifies the place in which a process id has its meaning. */
function getMachineId(): string {
  const namespace = existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : '';
  return createHash('sha256').update(`${hostname()} ${namespace}`).digest('hex').slice(0, 12);
}

function isAnotherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
}
