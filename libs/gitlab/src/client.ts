import { download, DownloadError, fetchExternal, toDownloadError } from '@crowsnest/http';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { GitlabRequestError, GitlabUnavailableError } from './errors';

export interface GitlabAnswer {
  readonly status: number;
  /** What an error's body says. */
  readonly message?: string;
  readonly retryAfterMs?: number;
}

export interface GitlabPage {
  readonly body: unknown;
  readonly hasNext: boolean;
}

export interface GitlabRateLimit {
  /** Calls a minute. GitLab scales it to a minute if the server's period is another. */
  readonly limit: number;
  /** Calls in a whole period, which is an hour by default on a self-hosted server that has a limit. */
  readonly periodLimit: number;
  /** Calls left in the current period. */
  readonly remaining: number;
  /** In epoch milliseconds. */
  readonly resetsAt: number;
}

const DEFAULT_RETRY_AFTER_MS = 60_000;
const MAX_MESSAGE_CHARACTERS = 200;

const text = z.string().optional().catch(undefined);
const errorSchema = z.object({ message: text, error: text, error_description: text });

/** A client of one GitLab's REST API. The token goes to no other address. */
export class GitlabClient {
  /** Absent until `getPage` has seen one. A self-hosted server has no rate limit by default. */
  rateLimit?: GitlabRateLimit;
  private readonly closing = new AbortController();

  constructor(private readonly options: { readonly url: string; readonly token: string }) {}

  /** `path` is what follows `/api/v4`. This and `get` throw `DownloadError`. */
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

  /** Reads one resource, or one page of a list. It throws `GitlabRequestError` or `GitlabUnavailableError`. */
  async getPage(path: string): Promise<GitlabPage> {
    const response = await this.getFollowingMove(`${this.options.url}/api/v4${path}`).catch((error: unknown) => {
      throw new GitlabUnavailableError(`GitLab cannot be reached: ${(error as DownloadError).message}`);
    });
    const { headers } = response;
    const readNumber = (name: string): number => Number(headers.get(`ratelimit-${name}`) ?? NaN);
    const limit = readNumber('limit');
    const remaining = readNumber('remaining');
    const resetsAt = 1000 * readNumber('reset');
    const periodLimit = readNumber('observed') + remaining || limit;
    if (limit > 0 && remaining >= 0 && resetsAt > 0) this.rateLimit = { limit, periodLimit, remaining, resetsAt };
    if (!response.ok) throw toError(await readAnswer(response));
    const body: unknown = await response.json().catch(() => {
      throw new GitlabUnavailableError("GitLab's answer is cut short, or is not JSON: check GITLAB_URL");
    });
    return { body, hasNext: Boolean(headers.get('x-next-page')) };
  }

  /** Sends a request without a body, once. It returns the answer whatever its status is. */
  async post(path: string): Promise<GitlabAnswer> {
    return readAnswer(await this.send('POST', `${this.options.url}/api/v4${path}`));
  }

  /** Aborts the calls in progress. */
  close(): void {
    this.closing.abort();
  }

  /** GitLab redirects the former path of a project. A redirect that leaves its API is not followed. */
  private async getFollowingMove(url: string): Promise<Response> {
    const response = await this.send('GET', url);
    const location = response.headers.get('location') ?? '';
    if (response.status !== 301 || !location.startsWith(`${this.options.url}/api/v4/`)) return response;
    await response.body?.cancel();
    return this.send('GET', location);
  }

  private send(method: 'GET' | 'POST', url: string): Promise<Response> {
    return fetchExternal(url, {
      method,
      headers: { 'private-token': this.options.token, 'user-agent': 'crowsnest' },
      redirect: 'manual',
      signal: this.closing.signal,
    }).catch((error: unknown) => {
      throw toDownloadError((error as Error).cause ?? error);
    });
  }
}

async function readAnswer(response: Response): Promise<GitlabAnswer> {
  const { message, error_description, error } =
    errorSchema.safeParse(await response.json().catch(() => undefined)).data ?? {};
  const retryAfterMs = 1000 * Number(response.headers.get('retry-after')) || undefined;
  return { status: response.status, message: message ?? error_description ?? error, retryAfterMs };
}

function toError({ status, message, retryAfterMs }: GitlabAnswer): Error {
  const detail = message?.replace(`${status} `, '').replace(/\.$/, '').slice(0, MAX_MESSAGE_CHARACTERS);
  const answer = `${status}${detail ? ` (${detail})` : ''}`;
  if (status === 429)
    return new GitlabUnavailableError("GitLab's rate limit is used up", retryAfterMs ?? DEFAULT_RETRY_AFTER_MS, status);
  if (status === 401)
    return new GitlabUnavailableError(`GitLab rejects GITLAB_TOKEN with ${answer}`, undefined, status);
  if (status < 400)
    return new GitlabUnavailableError(`GitLab redirects with ${status}: check GITLAB_URL`, undefined, status);
  if (status >= 500 || status === 408) return new GitlabUnavailableError(`GitLab answers ${answer}`, undefined, status);
  return new GitlabRequestError(status, `GitLab answers ${answer}`);
}
