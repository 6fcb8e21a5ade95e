import { parseEvents, type BusRecord, type BatchResult } from '@crowsnest/bus';
import { contentEventSchema, TOPICS } from '@crowsnest/contracts';
import { chunksOf } from '@crowsnest/utils';
import { ServiceContext } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { OutboxRelayJob } from '../activity/outbox-relay.job';
import { Database } from '../database/database';
import { applyContentEvents } from './hosted.store';

/** Keeps a transaction short. */
const EVENTS_PER_SAVE = 1_000;

@Controller()
export class HostedConsumer {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly relay: OutboxRelayJob,
  ) {}

  @EventPattern(TOPICS.contentEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, contentEventSchema);
    const { thresholds } = this.context.settings.momentum;
    // Comments, reactions and labels move no figure.
    const telling = events.filter(({ type }) => /^crowsnest\.(repository|issue|star)\./.test(type));
    let applied = 0;
    for (const chunk of chunksOf(telling, EVENTS_PER_SAVE)) {
      const saved = await this.database.asService((sql) =>
        applyContentEvents(sql, chunk, this.context.now(), thresholds),
      );
      applied += saved.applied;
      if (saved.wasTracked) this.relay.wake();
    }
    return { rejections, applied, duplicates: telling.length - applied };
  }
}
