import type { Bus } from '@crowsnest/bus';
import type { Dynamo } from '@crowsnest/dynamo';
import type { Disk } from '@crowsnest/embedded';
import type { Settings } from '@crowsnest/settings';
import type { Logger } from 'pino';
import type { ServiceHost } from './core/service-host';
import { IdentitySigner } from './http/identity';
import type { Metrics } from './telemetry/metrics';
import type { Tracer } from './telemetry/tracer';

/** @deprecated Inject the narrow providers of `CoreModule`. */
export class ServiceContext {
  readonly settings: Settings;
  readonly bus: Bus;
  readonly dynamo: Dynamo;
  readonly disk?: Disk;
  readonly identitySigner: IdentitySigner;
  readonly now: () => Date;
  readonly isSingleProcess: boolean;

  constructor(
    private readonly host: ServiceHost,
    readonly logger: Logger,
    readonly metrics: Metrics,
    readonly tracer: Tracer,
  ) {
    ({ settings: this.settings, bus: this.bus, dynamo: this.dynamo, disk: this.disk } = host);
    this.identitySigner = new IdentitySigner(host.internalSecret);
    this.now = host.now ?? ((): Date => new Date());
    this.isSingleProcess = host.isSingleProcess ?? false;
  }

  get publicUrl(): string {
    return this.settings.publicUrl ?? this.host.gatewayUrl?.() ?? 'http://127.0.0.1:8080';
  }
}
