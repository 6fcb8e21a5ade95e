import { IN_PROCESS_IDENTITY, type Identity } from '@crowsnest/platform';
import type { IncomingHttpHeaders, Server } from 'node:http';
import { Readable, Writable } from 'node:stream';

export interface BackendRequest<Body = Buffer> {
  readonly method: string;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly identity: Identity;
  readonly body?: Body;
}

export interface BackendResponse<Body = Buffer | string> {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Body;
}

/**
 * Passes a request to a Fastify server in this process, through all of its hooks but without a socket. Writing and
 * parsing HTTP a second time would take a fifth of each small request's time. Fastify's own `inject` is made for tests,
 * and copies more.
 */
export function sendInProcess(server: Server, request: BackendRequest): Promise<BackendResponse> {
  return new Promise((resolve, reject) => {
    server.emit('request', new InProcessRequest(request), new InProcessResponse(resolve).on('error', reject));
  });
}

/** The parts of `IncomingMessage` that Fastify uses. */
class InProcessRequest extends Readable {
  readonly method: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly complete = true;
  readonly [IN_PROCESS_IDENTITY]: Identity;

  constructor({ method, path, headers, identity, body }: BackendRequest) {
    super();
    this.method = method;
    this.url = path;
    this.headers = headers;
    this[IN_PROCESS_IDENTITY] = identity;
    if (body?.length) {
      headers['content-length'] = String(body.length);
      this.push(body);
    }
    this.push(null);
  }

  override _read(): void {}
}

/** The parts of `ServerResponse` that Fastify uses. */
class InProcessResponse extends Writable {
  statusCode = 200;
  headersSent = false;
  private readonly headers: IncomingHttpHeaders = {};
  private readonly chunks: (Buffer | string)[] = [];

  constructor(private readonly respond: (response: BackendResponse) => void) {
    super({ decodeStrings: false });
  }

  writeHead(statusCode: number, headers: IncomingHttpHeaders): this {
    this.statusCode = statusCode;
    this.headersSent = true;
    Object.assign(this.headers, headers);
    return this;
  }

  setHeader(name: string, value: string): this {
    this.headers[name.toLowerCase()] = value;
    return this;
  }

  getHeader(name: string): string | string[] | undefined {
    return this.headers[name.toLowerCase()];
  }

  getHeaders(): IncomingHttpHeaders {
    return { ...this.headers };
  }

  hasHeader(name: string): boolean {
    return this.getHeader(name) !== undefined;
  }

  removeHeader(name: string): void {
    delete this.headers[name.toLowerCase()];
  }

  override _write(chunk: Buffer | string, _encoding: string, done: () => void): void {
    this.headersSent = true;
    this.chunks.push(chunk);
    done();
  }

  override _final(done: () => void): void {
    const { statusCode: status, headers, chunks } = this;
    const body = chunks.length > 1 ? Buffer.concat(chunks.map((chunk) => Buffer.from(chunk))) : (chunks[0] ?? '');
    this.respond({ status, headers, body });
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    done(error ?? (this.writableFinished ? null : new Error('The response was cut off')));
  }
}
