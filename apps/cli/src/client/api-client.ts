import { LIMITS, problemSchema, type Page, type Route } from '@crowsnest/contracts';
import { readClientSettings, VERSION, type ClientSettings } from '@crowsnest/settings';
import { backoffMs, errorCode, errorMessage, sleep } from '@crowsnest/utils';
import type { Agent, IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type * as z from 'zod';
import { CliError, ExitCode } from '../output/cli-error';
import { sanitize } from '../output/print';
import { sendRequest, type RequestBody } from './send-request';

interface RequestOptions {
  /** The path's parameter, or all of them in order. */
  readonly id?: string | readonly string[];
  /** A list becomes a repeated parameter. */
  readonly query?: Readonly<Record<string, string | number | readonly string[] | undefined>>;
  /** Bytes go as they are, and anything else as JSON. */
  readonly body?: object;
  readonly idempotencyKey?: string;
  readonly accept?: string;
  readonly timeoutMs?: number;
  /** Set if the caller has already warned about unknown teams. */
  readonly hidesWarnings?: boolean;
  /** Is told how many bytes of a `Blob` have been sent. */
  readonly onUpload?: (bytes: number) => void;
}

type Endpoint = Pick<Route, 'method' | 'path'>;

type ResponseBody<R> = R extends { response: z.ZodType<infer T> } ? T : undefined;

const MAX_ATTEMPTS = 4;
const TIMEOUT_MS = 30_000;
const MAX_RETRY_AFTER_MS = 10_000;

export class ApiClient {
  private readonly printedWarnings = new Set<string>();
  private pinnedAgent?: Promise<Agent>;

  constructor(private readonly settings: ClientSettings = readClientSettings(process.env)) {}

  get url(): string {
    return this.settings.url;
  }

  /** Retries while the server is unavailable, but only requests that are safe to repeat. */
  async call<R extends Route>(route: R, call: RequestOptions = {}): Promise<ResponseBody<R>> {
    const isRepeatable =
      route.method === 'GET' || route.method === 'PATCH' || route.isUpload || call.idempotencyKey !== undefined;
    for (let attempt = 1; ; attempt++) {
      const result = await this.send(route, call);
      if ('body' in result) {
        if ((route.referencesTeams ?? route.referencesChannels) && !call.hidesWarnings)
          this.printWarnings(result.body as { warnings?: string[] });
        return result.body as ResponseBody<R>;
      }
      const { exitCode, code } = result.failure;
      const isTransient = exitCode === ExitCode.unavailable && code !== 'service-not-configured';
      if (!isTransient || !isRepeatable || attempt === MAX_ATTEMPTS) throw result.failure;
      await sleep(Math.min(MAX_RETRY_AFTER_MS, result.retryAfterMs || backoffMs(attempt, 400)));
    }
  }

  async list<Item>(
    route: Route & { response: z.ZodType<Page<Item>> },
    query: RequestOptions['query'] = {},
    max = Infinity,
  ): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | null | undefined;
    while (cursor !== null && items.length < max) {
      const limit = Math.min(LIMITS.pageItems, max - items.length);
      const page = await this.call<typeof route>(route, { query: { ...query, limit, cursor } });
      items.push(...page.items);
      cursor = page.nextCursor;
    }
    return items;
  }

  /** Yields the lines of the response as they arrive, with no time limit. */
  async *lines(route: Route, call: RequestOptions): AsyncGenerator<string> {
    const input = await this.download(route, call);
    try {
      yield* createInterface({ input });
    } catch (error) {
      throw this.unreachable(error);
    }
  }

  /** Copies the response to standard output. A closed pipe, as with `| head`, is not an error. */
  async printDownload(route: Route, call: RequestOptions): Promise<void> {
    await pipeline(await this.download(route, call), process.stdout, { end: false }).catch((error: unknown) => {
      if (errorCode(error) !== 'EPIPE') throw this.unreachable(error);
    });
  }

  async download(route: Route, call: RequestOptions = {}): Promise<Readable> {
    try {
      const response = await this.request(route, call);
      if (response.statusCode !== route.status)
        throw this.toResponseError(response, parseJson(await readText(response)));
      return response;
    } catch (error) {
      throw error instanceof CliError ? error : this.unreachable(error);
    }
  }

  /** Sends one request, and returns the response whatever its status. */
  async exchange(route: Endpoint, call: RequestOptions): Promise<{ response: IncomingMessage; text: string }> {
    try {
      const response = await this.request(route, call, AbortSignal.timeout(call.timeoutMs ?? TIMEOUT_MS));
      return { response, text: await readText(response) };
    } catch (error) {
      throw this.unreachable(error);
    }
  }

  private async send(
    route: Route,
    call: RequestOptions,
  ): Promise<{ body: unknown } | { failure: CliError; retryAfterMs?: number }> {
    let response: IncomingMessage;
    let text: string;
    try {
      ({ response, text } = await this.exchange(route, call));
    } catch (error) {
      return { failure: error as CliError };
    }

    const document = parseJson(text);
    if (response.statusCode === route.status && (document !== undefined || !route.response)) return { body: document };
    return {
      failure: this.toResponseError(response, document),
      retryAfterMs: 1000 * Number(response.headers['retry-after']),
    };
  }

  /** Each page of a list repeats its warnings, but they are printed once. */
  private printWarnings({ warnings = [] }: { warnings?: string[] }): void {
    for (const warning of warnings) {
      if (!this.printedWarnings.has(warning)) console.error(`Warning: ${sanitize(warning)}`);
      this.printedWarnings.add(warning);
    }
  }

  private unreachable(error: unknown): CliError {
    return new CliError(
      ExitCode.unavailable,
      `Cannot reach Crowsnest at ${this.settings.url}: ${errorMessage((error as Error).cause ?? error)}`,
    );
  }

  private toResponseError({ statusCode: status = 0 }: IncomingMessage, document: unknown): CliError {
    const problem = problemSchema.safeParse(document).data;
    const detail =
      problem?.detail ??
      `${this.settings.url} answered ${status}, and does not look like a Crowsnest server. Check CROWSNEST_URL.`;
    return new CliError(toExitCode(status), detail, problem?.code, problem?.errors);
  }

  private async request(
    { method, path }: Endpoint,
    { id = '', query = {}, body, idempotencyKey, accept, onUpload }: RequestOptions,
    signal?: AbortSignal,
  ): Promise<IncomingMessage> {
    const ids = [id].flat();
    const url = new URL(this.settings.url + path.replace(/:\w+/g, () => encodeURIComponent(ids.shift() ?? '')));
    for (const [name, value] of Object.entries(query))
      for (const item of [value ?? []].flat()) url.searchParams.append(name, String(item));
    const { token, tlsFingerprint } = this.settings;
    if (tlsFingerprint)
      this.pinnedAgent ??= import('./pinned-agent').then(({ PinnedAgent }) => new PinnedAgent(tlsFingerprint));
    const content = body && toContent(body, onUpload);
    const headers = {
      authorization: `Bearer ${token}`,
      'user-agent': `crowsnest/${VERSION}`,
      ...(accept && { accept }),
      ...(content && { 'content-type': 'application/json', 'content-length': content.length }),
      ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
    };
    return sendRequest(url, { method, headers, signal, agent: await this.pinnedAgent }, content?.body);
  }
}

function toContent(body: object, onUpload: RequestOptions['onUpload']): { body: RequestBody; length: number } {
  if (body instanceof Blob) return { body: countBytes(body, onUpload), length: body.size };
  const bytes = body instanceof Uint8Array ? body : Buffer.from(JSON.stringify(body));
  return { body: bytes, length: bytes.length };
}

async function* countBytes(blob: Blob, onSent?: (bytes: number) => void): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of blob.stream() as AsyncIterable<Uint8Array>) {
    yield chunk;
    bytes += chunk.length;
    onSent?.(bytes);
  }
}

export function toExitCode(status: number): CliError['exitCode'] {
  if (status === 401 || status === 403) return ExitCode.denied;
  return status === 429 || status >= 500 ? ExitCode.unavailable : ExitCode.failed;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `list` fills in no path parameter, and `call` only one, so this fills in the first. */
export function withId<R extends Route>(route: R, id: string): R {
  return { ...route, path: route.path.replace(':id', () => encodeURIComponent(id)) };
}
