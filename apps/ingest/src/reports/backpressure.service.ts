import { lagOf } from '@crowsnest/bus';
import { consumersOf, ApiError, TOPICS, type Topic } from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';

const LOOK_EVERY_MS = 1_000;

/** Refuses reports while too many wait. It looks only while reports come, and no report waits for the look. */
@Injectable()
export class BackpressureService {
  private backlog = 0;
  private lookedAt = -Infinity;

  constructor(private readonly context: ServiceContext) {}

  check(): void {
    if (performance.now() - this.lookedAt > LOOK_EVERY_MS) void this.look();
    if (this.backlog < this.context.settings.maxBacklog) return;
    throw new ApiError(
      'overloaded',
      `${this.backlog} events wait to be handled (CROWSNEST_MAX_BACKLOG). Send this again later.`,
    );
  }

  private async look(): Promise<void> {
    const { bus, settings } = this.context;
    // Kafka bounds a topic by itself, and there a later service's outage must not stop the tickets.
    const topics: Topic[] = settings.kafka ? [TOPICS.workflowRuns] : [TOPICS.workflowRuns, TOPICS.ticketEvents];
    this.lookedAt = Infinity;
    const lags = topics.flatMap((topic) =>
      consumersOf(topic).map((consumer) => lagOf(bus, consumer, topic).catch(() => 0)),
    );
    this.backlog = Math.max(...(await Promise.all(lags)));
    this.lookedAt = performance.now();
  }
}
