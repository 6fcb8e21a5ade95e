import { ApiError, type Route } from '@crowsnest/contracts';
import { IDENTITY_HEADER, type IdentitySigner } from '@crowsnest/platform';
import type { BackendName } from '@crowsnest/settings';
import { errorMessage, UnavailableError, withTimeout } from '@crowsnest/utils';
import type { OnApplicationShutdown } from '@nestjs/common';
import type { Server } from 'node:http';
import type { Readable } from 'node:stream';
import { Pool, type Dispatcher } from 'undici';
import type { BackendAddresses } from '../common/gateway.options';
import { createInMemoryConnector } from './in-memory-connector';
import { sendInProcess, type BackendRequest, type BackendResponse } from './in-process-request';

const TIMEOUT_MS = 40_000;
const TIMEOUTS = { connectTimeout: 3_000, headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS };

/** Returns nothing for a route that has the usual time limit. */
export function getTimeoutMs({ maxWaitSeconds }: Pick<Route, 'maxWaitSeconds'> = {}): number | undefined {
  return maxWaitSeconds && TIMEOUT_MS + 1000 * maxWaitSeconds;
}

/** Sends requests to the services behind the gateway. */
export class BackendClient implements OnApplicationShutdown {
  private readonly pools = new Map<BackendName, Pool>();

  constructor(
    private readonly addresses: BackendAddresses,
    private readonly signer: IdentitySigner,
  ) {
    for (const [name, address] of Object.entries(addresses) as [BackendName, string | Server | undefined][]) {
      if (typeof address === 'string') this.pools.set(name, new Pool(new URL(address).origin, TIMEOUTS));
      else if (address)
        this.pools.set(name, new Pool(`http://${name}`, { ...TIMEOUTS, connect: createInMemoryConnector(address) }));
    }
  }

  get names(): BackendName[] {
    return [...this.pools.keys()];
  }

  send(name: BackendName, request: BackendRequest, timeoutMs?: number): Promise<BackendResponse> {
    const address = this.addresses[name];
    return this.call(name, async (pool) => {
      if (typeof address === 'object') {
        // A request over a socket always has this header, and a service builds links from it if it has no public URL.
        request.headers.host = name;
        return withTimeout(sendInProcess(address, request), timeoutMs ?? TIMEOUT_MS, 'The request');
      }
      const signal = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
      const { statusCode, headers, body } = await pool.request({
        signal,
        headersTimeout: timeoutMs,
        ...this.sign(request),
      });
      return { status: statusCode, headers, body: Buffer.from(await body.arrayBuffer()) };
    });
  }

  /** For requests that may take minutes and stream their progress. */
  stream(name: BackendName, request: BackendRequest<Readable>): Promise<BackendResponse<Readable>> {
    return this.call(name, async (pool) => {
      const { statusCode, headers, body } = await pool.request({ headersTimeout: 0, ...this.sign(request) });
      return { status: statusCode, headers, body };
    });
  }

  private sign({
    method,
    path,
    headers,
    identity,
    body,
  }: BackendRequest<Buffer | Readable>): Dispatcher.RequestOptions {
    const signed = this.signer.sign(identity, { method, url: path });
    return { method, path, headers: { ...headers, [IDENTITY_HEADER]: signed }, body };
  }

  private async call<Result>(name: BackendName, perform: (pool: Pool) => Promise<Result>): Promise<Result> {
    const pool = this.pools.get(name);
    if (!pool) {
      const message = `This installation has no ${name} service. Run \`crowsnest serve ${name}\`, and set CROWSNEST_${name.toUpperCase()}_URL for the gateway.`;
      throw new ApiError('service-not-configured', message);
    }
    try {
      return await perform(pool);
    } catch (error) {
      throw new UnavailableError(`The ${name} service does not answer: ${errorMessage(error)}`);
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([...this.pools.values()].map((pool) => pool.destroy()));
  }
}
