import { readinessSchema, ROUTES } from '@crowsnest/contracts';
import { Disk } from '@crowsnest/embedded';
import { HealthService, Metrics, type MetricsJson } from '@crowsnest/platform';
import type { BackendName } from '@crowsnest/settings';
import { Injectable, Optional, type OnModuleInit } from '@nestjs/common';
import { BackendClient } from './backend.client';
import { GATEWAY_CALLER } from './gateway-caller';

/** A little longer than a service's own health checks may take. */
const TIMEOUT_MS = 4_000;

/** Adds every other service's readiness and metrics to the gateway's own. */
@Injectable()
export class HealthAggregator implements OnModuleInit {
  constructor(
    private readonly metrics: Metrics,
    private readonly backends: BackendClient,
    private readonly health: HealthService,
    @Optional() private readonly disk?: Disk,
  ) {}

  onModuleInit(): void {
    const { metrics, disk } = this;
    const { names } = this.backends;
    this.health.addCheck(async () => (await Promise.all(names.map((name) => this.findDownComponents(name)))).flat());
    metrics.others = (): Promise<MetricsJson[]> =>
      Promise.all(
        names.map((name) =>
          this.getJson(name, ROUTES.getMetrics.path).then(
            (json) => (Array.isArray(json) ? (json as MetricsJson) : []),
            () => [],
          ),
        ),
      );
    metrics.gauge('crowsnest_ready', 'Whether /readyz answers 200', () =>
      this.health.readiness().then(({ status }) => Number(status === 'ready')),
    );
    if (!disk) return;
    this.health.addComponentCheck('disk', () => Promise.resolve(!disk.isFull));
    metrics.gauge('crowsnest_disk_free_bytes', 'Free space under the data folder', () => disk.freeBytes);
  }

  private findDownComponents(name: BackendName): Promise<string[]> {
    return this.getJson(name, ROUTES.getReadiness.path)
      .then((json) => readinessSchema.parse(json).down)
      .catch(() => [name]);
  }

  private async getJson(name: BackendName, path: string): Promise<unknown> {
    const { body } = await this.backends.send(
      name,
      { method: 'GET', path, headers: {}, identity: { caller: GATEWAY_CALLER } },
      TIMEOUT_MS,
    );
    return JSON.parse(body.toString());
  }
}
