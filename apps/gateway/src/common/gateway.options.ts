import type { Server } from 'node:http';
import type { Readable } from 'node:stream';
import type { BackendName } from '@crowsnest/settings';

/** Each service's URL, or its server if it runs in this process. */
export type BackendAddresses = Readonly<Partial<Record<BackendName, string | Server>>>;

/** What the process that starts the gateway gives it. */
export interface GatewayOptions {
  readonly addresses: BackendAddresses;
  /** The gateway does not read other services' stores, so only a process that hosts them all can make a backup. */
  readonly createArchive?: () => Promise<Readable>;
}

export const GATEWAY_OPTIONS = Symbol('GATEWAY_OPTIONS');
