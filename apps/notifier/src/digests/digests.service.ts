import type { Caller, ChannelDelivery, DigestToQueue, DueDigest } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import { toDeliveryResponse } from '../deliveries/delivery-response';
import { DispatchJob } from '../dispatch/dispatch.job';
import { assertEnabled } from '../domain/channel';
import { createDelivery } from '../domain/delivery';
import { assertAcceptsDigest, findLatestDigest } from '../domain/digests';
import { requireManagedChannel } from '../domain/maintainers';
import { ChannelsStore } from '../storage/channels.store';
import { DigestsStore } from '../storage/digests.store';

/** Keeps the schedules. The gateway asks what is due and brings the content, because only it may call other services. */
@Injectable()
export class DigestsService {
  constructor(
    private readonly clock: Clock,
    private readonly channels: ChannelsStore,
    private readonly store: DigestsStore,
    private readonly dispatchJob: DispatchJob,
  ) {}

  async listDue(): Promise<DueDigest[]> {
    const channels = await this.channels.list();
    return this.store.findUnqueued(channels.flatMap((channel) => findLatestDigest(channel, this.clock.now()) ?? []));
  }

  /** Returns null if it has been queued before, or if the channel has changed since the digest was composed. */
  async queue(channelId: string, { digest, dueAt }: DigestToQueue, caller: Caller): Promise<ChannelDelivery | null> {
    const channel = requireManagedChannel(caller, await this.channels.get(channelId));
    const now = this.clock.now();
    if (dueAt !== undefined && findLatestDigest(channel, now)?.dueAt !== dueAt) return null;
    if (!isDeepStrictEqual([digest.teams, digest.repos], [channel.teams, channel.repos])) return null;
    assertAcceptsDigest(channel);
    assertEnabled(channel);

    const delivery = createDelivery({ event: 'digest', repo: null, team: null, digest }, now);
    if (!(await this.store.queue(channel.id, delivery, dueAt))) return null;
    this.dispatchJob.wake();
    return toDeliveryResponse(delivery);
  }
}
