import { getLag, type Bus } from '@crowsnest/bus';
import { ApiError, getConsumers, OPTIONAL_SERVICES, TOPICS, type Topic } from '@crowsnest/contracts';
import { BUS } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { INGEST_CONFIG, type IngestConfig } from '../common/ingest.config';

const REFRESH_INTERVAL_MS = 1_000;

/**
 * Refuses reports while the backlog is too long. The backlog is measured in the background, and only while reports
 * arrive.
 */
@Injectable()
export class BackpressureService {
  private backlog = 0;
  private refreshedAt = -Infinity;

  constructor(
    @Inject(INGEST_CONFIG) private readonly config: IngestConfig,
    @Inject(BUS) private readonly bus: Bus,
  ) {}

  check(): void {
    if (performance.now() - this.refreshedAt > REFRESH_INTERVAL_MS) void this.refreshBacklog();
    if (this.backlog < this.config.maxBacklog) return;
    throw new ApiError(
      'overloaded',
      `${this.backlog} events are waiting to be handled (CROWSNEST_MAX_BACKLOG). Send this again later.`,
    );
  }

  private async refreshBacklog(): Promise<void> {
    // Kafka limits a topic's size itself, so with Kafka an outage of a downstream service need not stop the tickets.
    const topics: Topic[] = this.config.usesKafka ? [TOPICS.workflowRuns] : [TOPICS.workflowRuns, TOPICS.ticketEvents];
    this.refreshedAt = Infinity;
    const lags = topics.flatMap((topic) =>
      getConsumers(topic)
        .filter((consumer) => !OPTIONAL_SERVICES.has(consumer))
        .map((consumer) => getLag(this.bus, consumer, topic).catch(() => 0)),
    );
    this.backlog = Math.max(...(await Promise.all(lags)));
    this.refreshedAt = performance.now();
  }
}
