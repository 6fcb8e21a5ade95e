import { Lease } from '@crowsnest/dynamo';
import { NotifierEntities } from '@crowsnest/entities';
import { errorMessage } from '@crowsnest/utils';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { ChannelsStore } from '../storage/channels.store';
import { SenderService } from '../transports/sender.service';
import { ChannelWorker } from './channel-worker';
import { DeliveriesStore } from '../storage/deliveries.store';

/** How soon the replica that sends notices what another has stored. One that is alone is woken. */
const LOOK_EVERY_MS = { shared: 2_000, alone: 10_000 };
/** A message that is cut off at a stop may have arrived, and would be sent again. */
const GRACE_MS = 3_000;

interface Post {
  readonly courier: ChannelWorker;
  round?: Promise<void>;
  /** Something may have been queued since its round began. */
  isStale?: boolean;
  timer?: NodeJS.Timeout;
}

/** Keeps a courier going for each channel, on the one replica that holds the lease. None waits for another. */
@Injectable()
export class DispatchJob extends BackgroundJob {
  private readonly lease: Lease;
  private readonly posts = new Map<string, Post>();
  private readonly lookEveryMs: number;
  private readonly hangingUp = new AbortController();

  constructor(
    private readonly context: ServiceContext,
    entities: NotifierEntities,
    private readonly channels: ChannelsStore,
    private readonly deliveries: DeliveriesStore,
    private readonly sender: SenderService,
  ) {
    const everyMs = LOOK_EVERY_MS[context.isSingleProcess ? 'alone' : 'shared'];
    super(context.logger, everyMs, 'Cannot send messages yet');
    this.lookEveryMs = everyMs;
    this.lease = new Lease(context, entities.table, 'sending');
  }

  hurry(channelId: string): void {
    this.posts.get(channelId)?.courier.endRest();
    this.wake();
  }

  async run(signal: AbortSignal): Promise<void> {
    const channels = await this.channels.all();
    for (const [id, { round }] of this.posts)
      if (!round && !channels.some((channel) => channel.id === id)) this.posts.delete(id);
    if (channels.length === 0 || !(await this.lease.acquire())) return;
    for (const channel of channels) {
      const post = this.postOf(channel.id);
      post.isStale = post.round !== undefined;
      post.round ??= this.makeRound(post, channel.id, signal);
    }
  }

  override async beforeApplicationShutdown(): Promise<void> {
    await this.stop();
    const grace = setTimeout(() => this.hangingUp.abort(), GRACE_MS);
    for (const post of this.posts.values()) {
      await post.round;
      clearTimeout(post.timer);
    }
    clearTimeout(grace);
    await this.lease.release().catch(() => undefined);
  }

  private postOf(channelId: string): Post {
    const { context, channels, deliveries, sender } = this;
    const post = this.posts.get(channelId) ?? {
      courier: new ChannelWorker({
        context,
        channels,
        deliveries,
        sender,
        mayGoOn: () => this.lease.acquire(),
        abortSocket: this.hangingUp.signal,
      }),
    };
    this.posts.set(channelId, post);
    return post;
  }

  /** Goes on for as long as there is something to do at once, and then sets a timer for what is next. */
  private async makeRound(post: Post, channelId: string, signal: AbortSignal): Promise<void> {
    clearTimeout(post.timer);
    try {
      while ((await this.lease.acquire()) && !signal.aborted) {
        post.isStale = false;
        const channel = (await this.channels.all()).find(({ id }) => id === channelId);
        const waitMs = channel ? (await post.courier.round(channel, signal)) - this.context.now().getTime() : Infinity;
        if (waitMs <= 0 || (post.isStale && waitMs === Infinity)) continue;
        if (waitMs < this.lookEveryMs || post.isStale)
          post.timer = setTimeout(() => this.wake(), post.isStale ? Math.min(waitMs, 250) : waitMs);
        break;
      }
    } catch (error) {
      this.logFailure(errorMessage(error));
    }
    post.round = undefined;
  }
}
