import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { download, DownloadError, toDownloadError } from '@crowsnest/http';

/** A client of one GitLab's REST API. It throws `DownloadError`. The token goes to no other address. */
export class GitlabClient {
  private readonly closing = new AbortController();

  constructor(private readonly options: { readonly url: string; readonly token: string }) {}

  /** `path` is what follows `/api/v4`. */
  stream(path: string): Promise<Readable> {
    const { url, token } = this.options;
    return download(`${url}/api/v4${path}`, { credentials: { 'private-token': token }, signal: this.closing.signal });
  }

  async get(path: string): Promise<unknown> {
    const body = await this.stream(path);
    return json(body).catch((error: unknown) => {
      throw error instanceof SyntaxError ? new DownloadError('its answer is not JSON') : toDownloadError(error);
    });
  }

  /** Aborts the calls in progress. */
  close(): void {
    this.closing.abort();
  }
}
