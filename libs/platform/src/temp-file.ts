import { randomUUID } from 'node:crypto';
import { open, rm, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A file with such a name is still empty, and any process may remove it. */
export const TEMP_FILE_PREFIX = 'crowsnest-unlinked-';
const CHUNK_BYTES = 64 * 1024;

/**
 * A private temporary file. Its name is removed before anything is written, so the operating system frees it when it
 * is closed or the process dies.
 */
export class TempFile {
  size = 0;

  private constructor(private readonly handle: FileHandle) {}

  static async create(): Promise<TempFile> {
    const path = join(tmpdir(), TEMP_FILE_PREFIX + randomUUID());
    const handle = await open(path, 'ax+', 0o600);
    await rm(path, { force: true });
    return new TempFile(handle);
  }

  async append(data: string | Buffer): Promise<void> {
    await this.handle.appendFile(data);
    this.size += Buffer.byteLength(data);
  }

  /** Each call reads from the start. This is not a stream, because a stream that is abandoned closes its file. */
  async *read(): AsyncGenerator<Buffer> {
    for (let position = 0; ;) {
      const { buffer, bytesRead } = await this.handle.read(Buffer.alloc(CHUNK_BYTES), { position });
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
