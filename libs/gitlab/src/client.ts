import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { download, DownloadError, fetchExternal, toDownloadError } from '@crowsnest/http';
import { z } from 'zod';

export interface GitlabAnswer {
  readonly status: number;
  /** What an error's body says. */
  readonly message?: string;
  readonly retryAfterMs?: number;
}

const text = z.string().optional().catch(undefined);
const errorSchema = z.object({ message: text, error: text, error_description: text });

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

  /** Sends a request without a body, once. It returns the answer whatever its status is. */
  async post(path: string): Promise<GitlabAnswer> {
    const { url, token } = this.options;
    const response = await fetchExternal(`${url}/api/v4${path}`, {
      method: 'POST',
      headers: { 'private-token': token, 'user-agent': 'crowsnest' },
      redirect: 'manual',
      signal: this.closing.signal,
    }).catch((error: unknown) => {
      throw toDownloadError((error as Error).cause ?? error);
    });
    const { message, error_description, error } =
      errorSchema.safeParse(await response.json().catch(() => undefined)).data ?? {};
    const retryAfterMs = 1000 * Number(response.headers.get('retry-after')) || undefined;
    return { status: response.status, message: message ?? error_description ?? error, retryAfterMs };
  }

  /** Aborts the calls in progress. */
  close(): void {
    this.closing.abort();
  }
}
