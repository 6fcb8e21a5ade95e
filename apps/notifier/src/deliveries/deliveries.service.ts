import {
  ApiError,
  CursorCodec,
  type Caller,
  type ChannelDelivery,
  type ChannelDeliveryQuery,
  type Page,
} from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import type { QueuedDelivery } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { orderBy, uniqBy } from 'es-toolkit/array';
import { DispatchJob } from '../dispatch/dispatch.job';
import { getAlert } from '../domain/alerts';
import { assertEnabled, resetRetries } from '../domain/channel';
import { createDelivery, markFailed, recordAttempt, requeue } from '../domain/delivery';
import { requireManagedChannel } from '../domain/maintainers';
import { ChannelsStore } from '../storage/channels.store';
import { DeliveriesStore } from '../storage/deliveries.store';
import { SenderService } from '../transports/sender.service';
import { toDeliveryResponse } from './delivery-response';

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

  async list(
    channelId: string,
    { status, limit, cursor }: ChannelDeliveryQuery,
    caller: Caller,
  ): Promise<Page<ChannelDelivery>> {
    const { id } = requireManagedChannel(caller, await this.channels.get(channelId));
    const before = cursors.decode(cursor);
    // The queue is read first, so that a delivery which moves to the log meanwhile is not missed.
    const pending = (status ?? 'pending') === 'pending' ? await this.store.listPending(id, before, limit + 1) : [];
    const { finished, stoppedAt } =
      status === 'pending' ? { finished: [] } : await this.readLog(id, { status, limit }, before);
    const found = orderBy(
      uniqBy([...finished, ...pending], (delivery) => delivery.id),
      ['id'],
      ['desc'],
    ).filter((delivery) => delivery.id >= (stoppedAt ?? ''));
    const { items, nextCursor } = cursors.page(found, limit, (delivery) => delivery.id);
    return {
      items: items.map(toDeliveryResponse),
      nextCursor: nextCursor ?? (stoppedAt ? cursors.encode(stoppedAt) : null),
    };
  }

  /** A test message skips the queue and is not retried, because a person is waiting for the result. */
  async test(channelId: string, caller: Caller): Promise<ChannelDelivery> {
    const channel = requireManagedChannel(caller, await this.channels.get(channelId));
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

  async resend(channelId: string, deliveryId: string, caller: Caller): Promise<ChannelDelivery> {
    const channel = requireManagedChannel(caller, await this.channels.get(channelId));
    if (channel.kind === 'pagerduty') await this.assertNotSuperseded(channel.id, deliveryId);
    const delivery = await this.store.requeue(channel.id, deliveryId, (before) => {
      assertEnabled(channel);
      return requeue(before, this.clock.now().toISOString());
    });
    if (!delivery) throw new ApiError('not-found', 'This channel has no delivery with this id.');
    this.dispatchJob.retryNow(channel.id);
    return toDeliveryResponse(delivery);
  }

  /** An old trigger would open an alert that nothing resolves, and an old resolve would close one that is still red. */
  private async assertNotSuperseded(channelId: string, deliveryId: string): Promise<void> {
    const [delivery, ...later] = await this.store.listFrom(channelId, deliveryId);
    const alert = delivery?.id === deliveryId ? getAlert(delivery.notice) : undefined;
    const latest = later.map(({ notice }) => getAlert(notice)).findLast((other) => other?.key === alert?.key);
    if (alert && latest && latest.action !== alert.action)
      throw new ApiError(
        'superseded',
        `A later ${latest.action} of the same alert has superseded this ${alert.action}.`,
      );
  }

  /** `stoppedAt` is the id of the last delivery that was read, if too few of them matched. */
  private async readLog(
    channelId: string,
    { status, limit }: Pick<ChannelDeliveryQuery, 'status' | 'limit'>,
    before: string | undefined,
  ): Promise<{ finished: QueuedDelivery[]; stoppedAt?: string }> {
    const finished: QueuedDelivery[] = [];
    let read = 0;
    for await (const delivery of this.store.scanLog(channelId, before, status ? MAX_READ / 4 : limit + 2)) {
      const isMatch = status ? delivery.status === status : delivery.status !== 'pending';
      if (isMatch && finished.push(delivery) > limit) break;
      if (++read === MAX_READ) return { finished, stoppedAt: delivery.id };
    }
    return { finished };
  }
}
