import {
  CursorCodec,
  ApiError,
  type ChannelDelivery,
  type ChannelDeliveryQuery,
  type Page,
} from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { mended } from '../domain/channel';
import { ChannelsStore } from '../storage/channels.store';
import { SenderService } from '../transports/sender.service';
import { DeliveriesStore } from '../storage/deliveries.store';
import { afterAttempt, markFailed, createDelivery, toDeliveryResponse, requeue } from '../domain/delivery';
import { DispatchJob } from '../dispatch/dispatch.job';

/** How far one request looks for deliveries with a status. */
const MAX_READ = 1_000;

const cursors = new CursorCodec('channel deliveries', sortKeySchema);

@Injectable()
export class DeliveriesService {
  constructor(
    private readonly context: ServiceContext,
    private readonly channels: ChannelsStore,
    private readonly store: DeliveriesStore,
    private readonly sender: SenderService,
    private readonly dispatcher: DispatchJob,
  ) {}

  async list(channelId: string, { status, limit, cursor }: ChannelDeliveryQuery): Promise<Page<ChannelDelivery>> {
    const { id } = await this.channels.get(channelId);
    const found: ChannelDelivery[] = [];
    let read = 0;
    for await (const delivery of this.store.logged(id, cursors.decode(cursor), status ? MAX_READ / 4 : limit + 2)) {
      if (delivery.status === (status ?? delivery.status) && found.push(toDeliveryResponse(delivery)) > limit) break;
      if (++read === MAX_READ) return { items: found, nextCursor: cursors.encode(delivery.id) };
    }
    return cursors.page(found, limit, (delivery) => delivery.id);
  }

  /** A person is waiting, so it goes past the queue, and is not retried. */
  async test(channelId: string): Promise<ChannelDelivery> {
    const channel = await this.channels.get(channelId);
    const fresh = createDelivery({ event: 'test', repo: null, team: null }, this.context.now());
    const outcome = await this.sender.send(channel, [fresh], new AbortController().signal);
    const tried = afterAttempt(fresh, outcome, this.context.now().toISOString(), 0);
    const delivery = outcome.error ? markFailed(tried, outcome.error) : tried;
    await this.store.save(channel.id, [delivery]);
    if (!outcome.error) {
      await this.channels.change((all) => all.map((known) => (known.id === channel.id ? mended(known) : known)));
      this.dispatcher.wake();
    }
    return toDeliveryResponse(delivery);
  }

  async resend(channelId: string, deliveryId: string): Promise<ChannelDelivery> {
    const channel = await this.channels.get(channelId);
    const before = await this.store.get(channel.id, deliveryId);
    if (!before) throw new ApiError('not-found', 'This channel has no delivery with this id.');
    if (!channel.isEnabled)
      throw new ApiError('channel-off', 'The channel is turned off. Set isEnabled, or give it a new URL.');
    const delivery = requeue(before, this.context.now().toISOString());
    await this.store.save(channel.id, [delivery]);
    this.dispatcher.hurry(channel.id);
    return toDeliveryResponse(delivery);
  }
}
