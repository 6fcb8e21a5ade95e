import { download, fetchExternal } from '@crowsnest/http';
import { errorMessage } from '@crowsnest/utils';
import { Octokit } from '@octokit/core';
import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import Bottleneck from 'bottleneck';
import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import type { CachedValue } from './cached-value';
import {
  GithubCredentialError,
  GithubQueryTooLargeError,
  GithubRequestError,
  GithubUnavailableError,
  isSuspension,
  suspendedError,
} from './errors';

/** Each resource has its own primary rate limit. A secondary limit applies to all of them. */
type RateLimitResource = 'core' | 'search' | 'graphql';

export interface RestResponse {
  /** Absent if the resource still has the given ETag. */
  readonly body?: unknown;
  readonly etag?: string;
  /** The URLs of the `Link` header by relation, such as `next`. */
  readonly links: Readonly<Record<string, string | undefined>>;
}

/** The REST API's rate limit, as of the last response. */
export interface RateLimit {
  readonly limit: number;
  readonly remaining: number;
  /** In epoch milliseconds. */
  readonly resetsAt: number;
}

export interface GraphqlResponse {
  readonly data?: unknown;
  readonly errors?: readonly { type?: string; message: string; path?: (string | number)[] }[];
}

export interface GithubClientOptions {
  readonly apiUrl: string;
  readonly token?: string;
  /** Used in place of `token`. */
  readonly installation?: { readonly id: number; readonly owner: string; readonly token: CachedValue<string> };
}

export type GithubReader = Pick<GithubClient, 'get' | 'hasToken' | 'installation'>;

type AuthHeaders = { readonly authorization?: string };

interface RequestFailure {
  readonly status?: number;
  readonly response?: {
    headers: Record<string, string | undefined>;
    data?: { message?: string; block?: { reason?: string }; errors?: { message?: string }[] };
  };
}

const API_VERSION = '2022-11-28';
/** The client waits out a rate limit only this long. The caller has to schedule a later retry. */
const MAX_WAIT_SECONDS = 3;
const DEFAULT_LIMIT_SECONDS = 60;

/**
 * A GitHub client for one token, or for one installation of the App. It throws only `GithubUnavailableError` and
 * `GithubRequestError`, and sends nothing while it is rate limited.
 */
export class GithubClient {
  readonly hasToken: boolean;
  /** The installation of the App whose tokens this client uses. */
  readonly installation?: { readonly id: number; readonly owner: string };
  /** Undefined before the first response, and on a server that has no rate limit. */
  rateLimit?: RateLimit;
  private readonly octokit: Octokit;
  private readonly limitedUntil = new Map<RateLimitResource, number>();
  private readonly closing = new AbortController();

  constructor(
    private readonly options: GithubClientOptions,
    private readonly now: () => Date = () => new Date(),
  ) {
    const isWorthWaiting = (seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean =>
      seconds <= MAX_WAIT_SECONDS && retries === 0;
    this.installation = options.installation && { id: options.installation.id, owner: options.installation.owner };
    this.hasToken = options.token !== undefined || this.installation !== undefined;
    this.octokit = new (Octokit.plugin(retry, throttling))({
      baseUrl: options.apiUrl,
      auth: options.token,
      userAgent: 'crowsnest',
      request: { fetch: fetchExternal, signal: this.closing.signal },
      retry: { retries: 1, doNotRetry: [400, 401, 403, 404, 410, 422, 429, 451] },
      throttle: {
        id: randomUUID(),
        onRateLimit: isWorthWaiting,
        onSecondaryRateLimit: isWorthWaiting,
        // The plugin spaces GraphQL calls as writes, a second apart. Ours only read, and callers pace `post`.
        write: new Bottleneck.Group({ maxConcurrent: 1, minTime: 50 }),
        // It also spaces searches 2 seconds apart, although their limit is counted by the minute.
        search: new Bottleneck.Group({ maxConcurrent: 1, minTime: 200 }),
      },
    });
  }

  /** Returns a current token, for a program such as git that calls GitHub by itself. */
  async getToken(): Promise<string | undefined> {
    return (await this.options.installation?.token.get()) ?? this.options.token;
  }

  /** Takes a path with its query, or a URL from `links`. */
  async get(
    target: string,
    { etag, accept = 'application/vnd.github+json' }: { etag?: string; accept?: string } = {},
  ): Promise<RestResponse> {
    const headers = { accept, 'x-github-api-version': API_VERSION, ...(etag && { 'if-none-match': etag }) };
    const response = await this.withRateLimit(
      target.replace(this.options.apiUrl, '').startsWith('/search/') ? 'search' : 'core',
      (auth) =>
        this.octokit
          .request({ method: 'GET', url: target, headers: { ...headers, ...auth } })
          .catch((error: RequestFailure) => {
            this.updateRateLimit(error.response?.headers);
            if (error.status !== 304) throw error as Error;
          }),
    );
    if (!response) return { etag, links: {} };
    this.updateRateLimit(response.headers);
    const links = [...(response.headers.link ?? '').matchAll(/<([^>]+)>;\s*rel="(\w+)"/g)]
      // Links to other hosts are dropped, so that the token is never sent to one.
      .filter(([, url = '']) => URL.canParse(url) && new URL(url).origin === new URL(this.options.apiUrl).origin);
    return {
      body: response.data,
      etag: response.headers.etag,
      links: Object.fromEntries(links.map(([, url, relation = '']) => [relation, url])),
    };
  }

  /** Sends a request without a body. It is not retried after an error, because it may have had its effect. */
  async post(path: string): Promise<void> {
    const headers = { 'x-github-api-version': API_VERSION };
    const response = await this.withRateLimit('core', (auth) =>
      this.octokit.request({ method: 'POST', url: path, headers: { ...headers, ...auth }, request: { retries: 0 } }),
    );
    this.updateRateLimit(response.headers);
  }

  /** Streams a log or an artifact. GitHub redirects to its storage, which is not given the token. */
  async download(path: string): Promise<Readable> {
    const response = await this.withRateLimit('core', async (headers) => {
      const request = { redirect: 'manual', parseSuccessResponseBody: false } as const;
      const first = await this.octokit.request({ method: 'GET', url: path, headers, request });
      // A repository that was renamed answers 301, with its new address in the same API.
      const { location = '' } = first.headers;
      const hasMoved = first.status === 301 && location.startsWith(`${this.options.apiUrl}/`);
      return hasMoved ? this.octokit.request({ method: 'GET', url: location, headers, request }) : first;
    });
    this.updateRateLimit(response.headers);
    const body = Readable.from((response.data as ReadableStream<Uint8Array> | null) ?? []);
    const { location } = response.headers;
    if (response.status < 300 || location === undefined) return body;
    body.destroy();
    return download(location.startsWith('/') ? new URL(location, this.options.apiUrl).href : location, {
      signal: this.closing.signal,
    });
  }

  /**
   * Errors about single nodes are returned beside the data. A failed query is not retried, so that the caller can try a
   * smaller one.
   */
  graphql(query: string, variables: object): Promise<GraphqlResponse> {
    const url = `${this.options.apiUrl.replace(/\/v3$/, '')}/graphql`;
    return this.withRateLimit('graphql', async (headers) => {
      const response = await this.octokit.request({
        method: 'POST',
        url,
        headers,
        data: { query, variables },
        request: { retries: 0 },
      });
      const result = response.data as GraphqlResponse;
      if (result.errors?.some(({ type }) => type?.startsWith('RATE_LIMIT')))
        throw Object.assign(new Error('rate limit'), { response });
      // The data may be there in part, with nulls at any depth.
      if (result.errors?.some(({ type }) => type === 'RESOURCE_LIMITS_EXCEEDED')) throw new GithubQueryTooLargeError();
      if (!result.data) throw new Error(result.errors?.[0]?.message ?? 'The response holds no data');
      return result;
    });
  }

  /** Aborts the calls in progress. */
  close(): void {
    this.closing.abort();
  }

  private updateRateLimit(headers: Record<string, unknown> = {}): void {
    const [limit = NaN, remaining = NaN, reset = NaN] = ['limit', 'remaining', 'reset'].map((name) =>
      Number(headers[`x-ratelimit-${name}`]),
    );
    const isCore = (headers['x-ratelimit-resource'] ?? 'core') === 'core';
    if (isCore && limit > 0 && remaining >= 0 && reset > 0)
      this.rateLimit = { limit, remaining, resetsAt: 1000 * reset };
  }

  private async withRateLimit<T>(resource: RateLimitResource, call: (auth: AuthHeaders) => Promise<T>): Promise<T> {
    const waitMs = (this.limitedUntil.get(resource) ?? 0) - this.now().getTime();
    if (waitMs > 0) throw this.rateLimitError(waitMs);
    try {
      return await this.withInstallationToken(call);
    } catch (error) {
      throw error instanceof GithubUnavailableError ? error : this.toGithubError(resource, error as RequestFailure);
    }
  }

  /** A call that gets 401 has had no effect, so it is safe to repeat it once with a new token. */
  private async withInstallationToken<T>(call: (auth: AuthHeaders) => Promise<T>): Promise<T> {
    const cached = this.options.installation?.token;
    if (!cached) return call({});
    const token = await cached.get();
    try {
      return await call({ authorization: `token ${token}` });
    } catch (error) {
      if ((error as RequestFailure).status !== 401) throw error;
      cached.discard(token);
      return call({ authorization: `token ${await cached.get()}` });
    }
  }

  private toGithubError(resource: RateLimitResource, error: RequestFailure): Error {
    const { status, response: { headers = {}, data = {} } = {} } = error;
    const message = errorMessage(error).slice(0, 200).replace(/\.$/, '');
    const isExhausted = headers['x-ratelimit-remaining'] === '0';
    if (status === 429 || /rate limit/i.test(message) || (status === 403 && (isExhausted || headers['retry-after']))) {
      const now = this.now().getTime();
      const untilReset = isExhausted ? Number(headers['x-ratelimit-reset']) - now / 1000 : 0;
      const waitMs = 1000 * Math.max(1, Number(headers['retry-after']) || untilReset || DEFAULT_LIMIT_SECONDS);
      for (const limited of isExhausted ? [resource] : (['core', 'search', 'graphql'] as const))
        this.limitedUntil.set(limited, now + waitMs);
      return this.rateLimitError(waitMs);
    }
    const owner = this.installation?.owner;
    if (owner && isSuspension(status, message)) return suspendedError(owner);
    if (status === 401)
      return new GithubCredentialError(
        `GitHub does not accept ${owner ? `a new token of the App's installation on ${owner}` : 'the token (GITHUB_TOKEN)'}`,
      );
    if (status === undefined || status >= 500 || resource === 'graphql') {
      return new GithubUnavailableError(`GitHub does not answer: ${message}`, undefined, error.response && status);
    }
    if (status === 404)
      return new GithubRequestError(
        status,
        `GitHub answers 404: the resource is deleted, ${owner ? 'or is private and the GitHub App is not installed on it' : 'private or not accessible with this token'}`,
      );
    const reason = data.block?.reason ?? data.errors?.[0]?.message;
    return new GithubRequestError(
      status,
      `GitHub answers ${status}: ${data.message ?? message}${reason ? ` (${reason})` : ''}`,
    );
  }

  private rateLimitError(waitMs: number): GithubUnavailableError {
    const advice = this.hasToken ? '' : '; a GITHUB_TOKEN raises it';
    const scope = this.installation ? ` for the App's installation on ${this.installation.owner}` : '';
    return new GithubUnavailableError(
      `GitHub's rate limit${scope} is used up for ${Math.ceil(waitMs / 60_000)} min${advice}`,
      waitMs,
    );
  }
}
