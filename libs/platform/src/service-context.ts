import type { Bus } from '@crowsnest/bus';
import type { ServiceName } from '@crowsnest/contracts';
import type { Dynamo } from '@crowsnest/dynamo';
import type { Disk } from '@crowsnest/embedded';
import type { Settings } from '@crowsnest/settings';
import type { Logger } from 'pino';
import type { Cleanup } from './cleanup';
import type { Engines } from './engines';
import { IdentitySigner } from './http/identity';
import { Metrics } from './telemetry/metrics';
import type { Tracer } from './telemetry/tracer';

export interface ServiceHost extends Engines {
  readonly settings: Settings;
  readonly internalSecret: string;
  readonly logger: Logger;
  readonly cleanup: Cleanup;
  /** The clock that days and ages are counted by. */
  readonly now?: () => Date;
  /** Whether no other process can be using the store. */
  readonly isSingleProcess?: boolean;
  /** Where the gateway is in this process. */
  readonly gatewayUrl?: () => string;
  /** Under the embedded engines. */
  readonly disk?: Disk;
}

/** What a service is given to work with. Any provider can inject it. */
export class ServiceContext {
  readonly settings: Settings;
  /** Nest's own logger is shared by every app in a process, so each service has this one. */
  readonly logger: Logger;
  readonly bus: Bus;
  readonly dynamo: Dynamo;
  readonly disk?: Disk;
  readonly identitySigner: IdentitySigner;
  readonly metrics: Metrics;
  readonly now: () => Date;
  readonly isSingleProcess: boolean;

  constructor(
    readonly service: ServiceName,
    private readonly host: ServiceHost,
    readonly tracer: Tracer,
  ) {
    ({ settings: this.settings, bus: this.bus, dynamo: this.dynamo, disk: this.disk } = host);
    this.logger = host.logger.child({ service });
    this.identitySigner = new IdentitySigner(host.internalSecret);
    this.metrics = new Metrics(service);
    this.now = host.now ?? ((): Date => new Date());
    this.isSingleProcess = host.isSingleProcess ?? false;
  }

  /** The base of links that answer no request. */
  get publicUrl(): string {
    return this.settings.publicUrl ?? this.host.gatewayUrl?.() ?? 'http://127.0.0.1:8080';
  }
}
