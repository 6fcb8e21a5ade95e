/** Makes PGlite sync to disk. As published, it turns `fsync` off, and its file system does not implement the call. */
import { fstatSync, fsyncSync } from 'node:fs';

export const CAN_SYNC_FOLDERS = process.platform !== 'win32';

/** PGlite's `fdatasync`, which is PostgreSQL's default method, does nothing and cannot be replaced. */
export const SYNC_SETTINGS = ['fsync=on', 'wal_sync_method=fsync'];

/** The part of Emscripten's file system for Node that is needed here. */
export interface NodeFileSystem {
  /** `nfd` is Node's descriptor of the open file or folder. */
  readonly stream_ops: { fsync?: (stream: { readonly nfd: number }) => number };
  /** Turns an error of Node's into an `errno` for PostgreSQL. */
  tryFSOperation(operation: () => void): void;
}

/** Call this before PostgreSQL starts, because crash recovery syncs too. */
export function implementFsync(fileSystem: NodeFileSystem): void {
  fileSystem.stream_ops.fsync = ({ nfd }): number => {
    fileSystem.tryFSOperation(() => {
      if (CAN_SYNC_FOLDERS || !fstatSync(nfd).isDirectory()) fsyncSync(nfd);
    });
    return 0;
  };
}
