import type { Server } from 'node:http';
import type { Readable } from 'node:stream';
import { errorMessage, UnavailableError, withTimeout } from '@crowsnest/utils';
import type { BackendName } from '@crowsnest/settings';
import type { OnApplicationShutdown } from '@nestjs/common';
import { Pool, type Dispatcher } from 'undici';
import { callDirectly, type BackendAnswer, type BackendRequest } from './direct-call';
import { inMemoryConnector } from './in-memory-connector';

/** Each service's URL, or its server if it runs in this process. */
export type BackendAddresses = Readonly<Partial<Record<BackendName, string | Server>>>;

const PATIENCE_MS = 40_000;
const TIMEOUTS = { connectTimeout: 3_000, headersTimeout: PATIENCE_MS, bodyTimeout: PATIENCE_MS };

/** The services behind the gateway. */
export class Backends implements OnApplicationShutdown {
  private readonly pools = new Map<BackendName, Pool>();

  constructor(private readonly addresses: BackendAddresses) {
    for (const [name, address] of Object.entries(addresses) as [BackendName, string | Server | undefined][]) {
      if (typeof address === 'string') this.pools.set(name, new Pool(new URL(address).origin, TIMEOUTS));
      else if (address)
        this.pools.set(name, new Pool(`http://${name}`, { ...TIMEOUTS, connect: inMemoryConnector(address) }));
    }
  }

  get names(): BackendName[] {
    return [...this.pools.keys()];
  }

  send(name: BackendName, request: BackendRequest, patienceMs?: number): Promise<BackendAnswer> {
    const address = this.addresses[name];
    return this.call(name, async (pool) => {
      if (typeof address === 'object')
        return withTimeout(callDirectly(address, request), patienceMs ?? PATIENCE_MS, 'It');
      const signal = patienceMs === undefined ? undefined : AbortSignal.timeout(patienceMs);
      const { statusCode, headers, body } = await pool.request({ signal, ...request });
      return { status: statusCode, headers, body: Buffer.from(await body.arrayBuffer()) };
    });
  }

  /** For work that may take minutes, and tell of its progress. */
  stream(name: BackendName, request: Dispatcher.RequestOptions): Promise<BackendAnswer<Readable>> {
    return this.call(name, async (pool) => {
      const { statusCode, headers, body } = await pool.request({ headersTimeout: 0, ...request });
      return { status: statusCode, headers, body };
    });
  }

  private async call<Answer>(name: BackendName, ask: (pool: Pool) => Promise<Answer>): Promise<Answer> {
    const pool = this.pools.get(name);
    if (!pool) throw new UnavailableError(`The ${name} service has no address`);
    try {
      return await ask(pool);
    } catch (error) {
      throw new UnavailableError(`The ${name} service does not answer: ${errorMessage(error)}`);
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([...this.pools.values()].map((pool) => pool.destroy()));
  }
}
