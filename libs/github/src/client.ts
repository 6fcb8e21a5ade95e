import { randomUUID } from 'node:crypto';
import { errorMessage } from '@crowsnest/utils';
import { Octokit } from '@octokit/core';
import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import Bottleneck from 'bottleneck';
import { GithubRequestError, GithubUnavailableError } from './errors';
import { fetchExternal } from './transport';

/** Each has a limit of its own. A secondary limit holds for all. */
type Budget = 'core' | 'search' | 'graphql';

export interface RestResponse {
  /** Absent where it is as it was under the `etag` given. */
  readonly body?: unknown;
  readonly etag?: string;
  /** By relation, such as `next`. */
  readonly links: Readonly<Record<string, string | undefined>>;
}

/** Of the REST API, as its last answer gave it. */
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

interface Failed {
  readonly status?: number;
  readonly response?: {
    headers: Record<string, string | undefined>;
    data?: { message?: string; block?: { reason?: string } };
  };
}

/** Anything longer is the caller's to schedule. */
const LONGEST_WAIT_SECONDS = 3;
const USUAL_LIMIT_SECONDS = 60;

/** One token's view of GitHub. It throws only `GithubUnavailable` and `GithubRefused`, and is silent while limited. */
export class GithubClient {
  readonly hasToken: boolean;
  /** Unknown before the first answer, and on a server with no limit. */
  rateLimit?: RateLimit;
  private readonly octokit: Octokit;
  private readonly limitedUntil = new Map<Budget, number>();
  private readonly closing = new AbortController();

  constructor(
    private readonly options: { readonly apiUrl: string; readonly token?: string },
    private readonly now: () => Date = () => new Date(),
  ) {
    const isWorthWaiting = (seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean =>
      seconds <= LONGEST_WAIT_SECONDS && retries === 0;
    this.hasToken = options.token !== undefined;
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
        // The plugin spaces GraphQL calls as writes, a second apart. Ours only read.
        write: new Bottleneck.Group({ maxConcurrent: 1, minTime: 50 }),
      },
    });
  }

  /** Takes a path with its query, or a URL from `links`. */
  async get(
    target: string,
    { etag, accept = 'application/vnd.github+json' }: { etag?: string; accept?: string } = {},
  ): Promise<RestResponse> {
    const headers = { accept, 'x-github-api-version': '2022-11-28', ...(etag && { 'if-none-match': etag }) };
    const answer = await this.guarded(
      target.replace(this.options.apiUrl, '').startsWith('/search/') ? 'search' : 'core',
      () =>
        this.octokit.request({ method: 'GET', url: target, headers }).catch((error: Failed) => {
          this.noteRateLimit(error.response?.headers);
          if (error.status !== 304) throw error as Error;
        }),
    );
    if (!answer) return { etag, links: {} };
    this.noteRateLimit(answer.headers);
    const links = [...(answer.headers.link ?? '').matchAll(/<([^>]+)>;\s*rel="(\w+)"/g)]
      // The token goes to no other host.
      .filter(([, url = '']) => URL.canParse(url) && new URL(url).origin === new URL(this.options.apiUrl).origin);
    return {
      body: answer.data,
      etag: answer.headers.etag,
      links: Object.fromEntries(links.map(([, url, relation = '']) => [relation, url])),
    };
  }

  /** Errors about single nodes come back beside the data. A query that fails is not repeated, since a smaller one may pass. */
  graphql(query: string, variables: object): Promise<GraphqlResponse> {
    const url = `${this.options.apiUrl.replace(/\/v3$/, '')}/graphql`;
    return this.guarded('graphql', async () => {
      const response = await this.octokit.request({
        method: 'POST',
        url,
        data: { query, variables },
        request: { retries: 0 },
      });
      const answer = response.data as GraphqlResponse;
      if (answer.errors?.some(({ type }) => type?.startsWith('RATE_LIMIT')))
        throw Object.assign(new Error('rate limit'), { response });
      if (!answer.data) throw new Error(answer.errors?.[0]?.message ?? 'The answer holds no data');
      return answer;
    });
  }

  /** Ends the calls that are under way. */
  close(): void {
    this.closing.abort();
  }

  private noteRateLimit(headers: Record<string, unknown> = {}): void {
    const [limit = NaN, remaining = NaN, reset = NaN] = ['limit', 'remaining', 'reset'].map((name) =>
      Number(headers[`x-ratelimit-${name}`]),
    );
    const isCore = (headers['x-ratelimit-resource'] ?? 'core') === 'core';
    if (isCore && limit > 0 && remaining >= 0 && reset > 0)
      this.rateLimit = { limit, remaining, resetsAt: 1000 * reset };
  }

  private async guarded<T>(budget: Budget, call: () => Promise<T>): Promise<T> {
    const waitMs = (this.limitedUntil.get(budget) ?? 0) - this.now().getTime();
    if (waitMs > 0) throw this.limited(waitMs);
    try {
      return await call();
    } catch (error) {
      throw this.explain(budget, error as Failed);
    }
  }

  private explain(budget: Budget, error: Failed): Error {
    const { status, response: { headers = {}, data = {} } = {} } = error;
    const message = errorMessage(error).slice(0, 200).replace(/\.$/, '');
    const isSpent = headers['x-ratelimit-remaining'] === '0';
    if (status === 429 || /rate limit/i.test(message) || (status === 403 && (isSpent || headers['retry-after']))) {
      const now = this.now().getTime();
      const untilReset = isSpent ? Number(headers['x-ratelimit-reset']) - now / 1000 : 0;
      const waitMs = 1000 * Math.max(1, Number(headers['retry-after']) || untilReset || USUAL_LIMIT_SECONDS);
      for (const of of isSpent ? [budget] : (['core', 'search', 'graphql'] as const))
        this.limitedUntil.set(of, now + waitMs);
      return this.limited(waitMs);
    }
    if (status === 401)
      return new GithubUnavailableError('GitHub does not accept the token (GITHUB_TOKEN)', undefined, status);
    if (status === undefined || status >= 500 || budget === 'graphql') {
      return new GithubUnavailableError(`GitHub does not answer: ${message}`, undefined, error.response && status);
    }
    if (status === 404)
      return new GithubRequestError(status, 'GitHub answers 404: it is deleted, private or out of reach');
    return new GithubRequestError(
      status,
      `GitHub answers ${status}: ${data.message ?? message}${data.block?.reason ? ` (${data.block.reason})` : ''}`,
    );
  }

  private limited(waitMs: number): GithubUnavailableError {
    const advice = this.hasToken ? '' : '; a GITHUB_TOKEN raises it';
    return new GithubUnavailableError(
      `GitHub's rate limit is used up for ${Math.ceil(waitMs / 60_000)} min${advice}`,
      waitMs,
    );
  }
}
