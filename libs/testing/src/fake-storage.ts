import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Cleanup } from '@crowsnest/platform';
import { serveOnLoopback } from './loopback';

/** A file, an error status, or a file that is held back until the promise resolves. */
export type FakeFile = string | Buffer | number | Promise<string>;

/** The object storage to which CI hosts redirect, with a signed link, for logs and artifacts. */
export class FakeStorage {
  readonly requests: IncomingHttpHeaders[] = [];
  private readonly files = new Map<string, FakeFile>();
  private url = '';

  static async start(cleanup: Cleanup): Promise<FakeStorage> {
    const storage = new FakeStorage();
    storage.url = await serveOnLoopback(cleanup, (request, response) => {
      storage.requests.push(request.headers);
      void Promise.resolve(storage.files.get(request.url ?? '') ?? 404).then((file) =>
        typeof file === 'number' ? response.writeHead(file).end() : response.end(file),
      );
    });
    return storage;
  }

  /** Returns a signed link to the file. */
  share(file: FakeFile): string {
    const path = `/blobs/file?sig=${randomUUID()}`;
    this.files.set(path, file);
    return this.url + path;
  }
}
