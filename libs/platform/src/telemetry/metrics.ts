import type { ServiceName } from '@crowsnest/contracts';
import { withTimeout } from '@crowsnest/utils';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

export type MetricsJson = Awaited<ReturnType<Registry['getMetricsAsJSON']>>;
export type GaugeValue = number | undefined | Promise<number | undefined>;

interface GithubQuota {
  readonly installation?: { readonly owner: string };
  readonly rateLimit?: { readonly remaining: number; readonly limit: number; readonly resetsAt: number };
}

interface GitlabRateLimit {
  readonly remaining: number;
  readonly limit: number;
  readonly periodLimit: number;
  readonly resetsAt: number;
}

const READ_TIMEOUT_MS = 3_000;

/** One service's Prometheus metrics. Each is labelled with the service's name. */
export class Metrics {
  private readonly outboxAges: (() => number)[] = [];
  /** Fetches other services' metrics. The gateway sets this, and serves them with its own. */
  others: () => Promise<MetricsJson[]> = () => Promise.resolve([]);
  private readonly registry = new Registry();
  private readonly readers = new Map<string, { labels: Record<string, string>; read: () => GaugeValue }[]>();

  constructor(service: ServiceName) {
    this.registry.setDefaultLabels({ service });
  }

  counter<Label extends string>(name: string, help: string, labelNames: readonly Label[]): Counter<Label> {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  histogram<Label extends string>(name: string, help: string, labelNames: readonly Label[]): Histogram<Label> {
    return new Histogram({ name, help, labelNames, registers: [this.registry] });
  }

  /**
   * Adds a gauge that is read at each scrape, and omitted if reading fails. Call this once for each set of label
   * values.
   */
  gauge(name: string, help: string, read: () => GaugeValue, labels: Record<string, string> = {}): void {
    const readers = this.readers.get(name) ?? [];
    if (readers.push({ labels, read }) > 1) return;
    this.readers.set(name, readers);
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames: Object.keys(labels),
      registers: [this.registry],
      collect: async (): Promise<void> => {
        const values = await Promise.all(readers.map((reader) => readGauge(reader.read)));
        for (const [index, reader] of readers.entries()) {
          const value = values[index];
          if (value === undefined) gauge.remove(reader.labels);
          else gauge.set(reader.labels, value);
        }
      },
    });
  }

  /** Adds a gauge whose label values are also read at each scrape. It has no samples if reading fails. */
  gaugeByLabel(name: string, help: string, label: string, read: () => Promise<[string, number][]>): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames: [label],
      registers: [this.registry],
      collect: async (): Promise<void> => {
        const samples = await withTimeout(read(), READ_TIMEOUT_MS, 'A gauge').catch(() => []);
        gauge.reset();
        for (const [labelValue, value] of samples) gauge.set({ [label]: labelValue }, value);
      },
    });
  }

  asJson(): Promise<MetricsJson> {
    return this.registry.getMetricsAsJSON();
  }

  /** A service may have several outboxes. The gauge shows the oldest event of them all. */
  addOutboxGauge(ageSeconds: () => number): void {
    if (this.outboxAges.push(ageSeconds) > 1) return;
    this.gauge('crowsnest_outbox_age_seconds', 'The age of the oldest event that is stored but not published', () =>
      Math.max(...this.outboxAges.map((getAge) => getAge())),
    );
  }

  /** Each installation of the GitHub App has its own quota. That of `GITHUB_TOKEN` has no `installation` label. */
  addGithubQuotaGauges(clients: { readonly all: readonly GithubQuota[] }): void {
    const add = (name: string, help: string, read: (quota: Required<GithubQuota>['rateLimit']) => number): void => {
      const gauge: Gauge = new Gauge({
        name,
        help,
        labelNames: ['installation'],
        registers: [this.registry],
        collect: (): void => {
          gauge.reset();
          for (const { installation, rateLimit } of clients.all)
            if (rateLimit) gauge.set(installation ? { installation: installation.owner } : {}, read(rateLimit));
        },
      });
    };
    add('crowsnest_github_quota_remaining', "Calls left in this hour of GitHub's REST API", (quota) =>
      quota.resetsAt > Date.now() ? quota.remaining : quota.limit,
    );
    add('crowsnest_github_quota_limit', "Calls an hour that GitHub's REST API allows", ({ limit }) => limit);
  }

  /** The gauges have no value until GitLab has reported a rate limit. */
  addGitlabQuotaGauges(client: { readonly rateLimit?: GitlabRateLimit }): void {
    const add = (name: string, help: string, read: (quota: GitlabRateLimit) => number): void => {
      const gauge: Gauge = new Gauge({
        name,
        help,
        registers: [this.registry],
        collect: (): void => (client.rateLimit ? gauge.set(read(client.rateLimit)) : gauge.remove()),
      });
    };
    add('crowsnest_gitlab_quota_remaining', "Calls left in this period of GitLab's API", (quota) =>
      quota.resetsAt > Date.now() ? quota.remaining : quota.periodLimit,
    );
    add('crowsnest_gitlab_quota_limit', "Calls a minute that GitLab's API allows", ({ limit }) => limit);
  }

  addProcessMetrics(): void {
    const cpuSeconds = ({ user, system } = process.cpuUsage()): number => (user + system) / 1e6;
    this.gauge('process_resident_memory_bytes', 'Resident memory', () => process.memoryUsage.rss());
    this.gauge('process_start_time_seconds', 'When the process started', () =>
      Math.round(performance.timeOrigin / 1000),
    );
    const cpu: Counter = new Counter({
      name: 'process_cpu_seconds_total',
      help: 'Processor time',
      registers: [this.registry],
      collect: (): void => (cpu.reset(), cpu.inc(cpuSeconds())),
    });
  }
}

async function readGauge(read: () => GaugeValue): Promise<number | undefined> {
  try {
    return await withTimeout(Promise.resolve(read()), READ_TIMEOUT_MS, 'A gauge');
  } catch {
    return undefined;
  }
}
