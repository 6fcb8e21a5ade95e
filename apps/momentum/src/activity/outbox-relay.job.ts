import { serializedEventMessage, type Bus } from '@crowsnest/bus';
import { TOPICS } from '@crowsnest/contracts';
import { BackgroundJob, BUS, LOGGER, Metrics } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { Database } from '../database/database';
import { deleteSentEvents, listUnsentEvents } from './outbox.store';

const POLL_INTERVAL_MS = 15_000;
const EVENTS_PER_PUBLISH = 500;

/** Publishes the outbox, oldest first. Replicas may overlap: consumers skip the numbers that they have applied. */
@Injectable()
export class OutboxRelayJob extends BackgroundJob {
  private waitingSince = Infinity;

  constructor(
    @Inject(BUS) private readonly bus: Bus,
    @Inject(LOGGER) logger: Logger,
    metrics: Metrics,
    private readonly database: Database,
  ) {
    super(logger, POLL_INTERVAL_MS, 'Cannot publish the outbox yet');
    metrics.addOutboxGauge(() => Math.max(0, (Date.now() - this.waitingSince) / 1000));
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const unsent = await this.database.asService((sql) => listUnsentEvents(sql, EVENTS_PER_PUBLISH));
      this.waitingSince = unsent.length === 0 ? Infinity : Math.min(this.waitingSince, Date.now());
      if (unsent.length === 0) return;
      await this.bus.publish(
        TOPICS.momentumEvents,
        unsent.map(({ subject, event }) => serializedEventMessage(subject, event)),
      );
      await this.database.asService((sql) => deleteSentEvents(sql, unsent));
    }
  }
}
