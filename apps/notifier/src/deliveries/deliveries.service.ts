import {
  ApiError,
  CursorCodec,
  getTraceId,
  truncate,
  type ChannelDelivery,
  type ChannelDeliveryQuery,
  type Page,
} from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import type { QueuedDelivery } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { DispatchJob } from '../dispatch/dispatch.job';
import { resetRetries } from '../domain/channel';
import { createDelivery, markFailed, recordAttempt, requeue } from '../domain/delivery';
import { buildMessage } from '../messages/message';
import { ChannelsStore } from '../storage/channels.store';
import { DeliveriesStore } from '../storage/deliveries.store';
import { SenderService } from '../transports/sender.service';

/** The most deliveries that one request reads while it filters by status. */
const MAX_READ = 1_000;

const cursors = new CursorCodec('channel deliveries', sortKeySchema);

@Injectable()
export class DeliveriesService {
  constructor(
    private readonly clock: Clock,
    private readonly channels: ChannelsStore,
    private readonly store: DeliveriesStore,
    private readonly sender: SenderService,
    private readonly dispatchJob: DispatchJob,
  ) {}

  async list(channelId: string, { status, limit, cursor }: ChannelDeliveryQuery): Promise<Page<ChannelDelivery>> {
    const { id } = await this.channels.get(channelId);
    const found: ChannelDelivery[] = [];
    let read = 0;
    for await (const delivery of this.store.scanLog(id, cursors.decode(cursor), status ? MAX_READ / 4 : limit + 2)) {
      if (delivery.status === (status ?? delivery.status) && found.push(toDeliveryResponse(delivery)) > limit) break;
      if (++read === MAX_READ) return { items: found, nextCursor: cursors.encode(delivery.id) };
    }
    return cursors.page(found, limit, (delivery) => delivery.id);
  }

  /** A test message skips the queue and is not retried, because a person is waiting for the result. */
  async test(channelId: string): Promise<ChannelDelivery> {
    const channel = await this.channels.get(channelId);
    const fresh = createDelivery({ event: 'test', repo: null, team: null }, this.clock.now());
    const outcome = await this.sender.send(channel, [fresh], new AbortController().signal);
    const tried = recordAttempt(fresh, outcome, this.clock.now().toISOString(), 0);
    const delivery = outcome.error ? markFailed(tried, outcome.error) : tried;
    await this.store.save(channel.id, [delivery]);
    if (!outcome.error) {
      await this.channels.change((all) => all.map((known) => (known.id === channel.id ? resetRetries(known) : known)));
      this.dispatchJob.wake();
    }
    return toDeliveryResponse(delivery);
  }

  async resend(channelId: string, deliveryId: string): Promise<ChannelDelivery> {
    const channel = await this.channels.get(channelId);
    const before = await this.store.get(channel.id, deliveryId);
    if (!before) throw new ApiError('not-found', 'This channel has no delivery with this id.');
    if (!channel.isEnabled)
      throw new ApiError('channel-off', 'The channel is turned off. Set isEnabled, or give it a new URL.');
    const delivery = requeue(before, this.clock.now().toISOString());
    await this.store.save(channel.id, [delivery]);
    this.dispatchJob.retryNow(channel.id);
    return toDeliveryResponse(delivery);
  }
}

function toDeliveryResponse(delivery: QueuedDelivery): ChannelDelivery {
  const { id, notice, status, attempts, error, createdAt, lastAttemptAt, nextAttemptAt, isSummarized } = delivery;
  const headline = truncate(buildMessage(delivery, '').headline, 200);
  return {
    id,
    event: notice.event,
    repo: notice.repo,
    traceId: getTraceId(notice.change?.traceparent),
    headline,
    status,
    attempts,
    error,
    createdAt,
    lastAttemptAt,
    nextAttemptAt,
    isSummarized,
  };
}
