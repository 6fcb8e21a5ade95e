import type { Disk } from '@crowsnest/embedded';
import type { Settings } from '@crowsnest/settings';
import type { Logger } from 'pino';
import type { Cleanup } from '../cleanup';
import type { Engines } from '../engines';

/** What a process gives to each service that it starts. */
export interface ServiceHost extends Engines {
  readonly settings: Settings;
  /** Signs the identity that the gateway passes to the other services. */
  readonly internalSecret: string;
  readonly logger: Logger;
  readonly cleanup: Cleanup;
  /** Replaces the system clock. */
  readonly now?: () => Date;
  /** True if no other process can be using the store. */
  readonly isSingleProcess?: boolean;
  /** Set if the gateway runs in this process. */
  readonly gatewayUrl?: () => string;
  /** Set if the process has a data folder. */
  readonly disk?: Disk;
}
