import { groupBy, MINUTE_MS } from '@crowsnest/utils';
import type { ServiceContext } from '@crowsnest/platform';
import pMap from 'p-map';
import type { StoredChannel } from '../domain/channel';
import type { ChannelsStore } from '../storage/channels.store';
import type { SenderService } from '../transports/sender.service';
import type { DeliveriesStore } from '../storage/deliveries.store';
import { afterAttempt, afterMends, markFailed, isOutdated, LONGEST_PAUSE_MS, type Delivery } from '../domain/delivery';
import { laneFinder } from '../domain/delivery-queue';
import { Pacing } from '../domain/pacing';

export interface Tools {
  readonly context: ServiceContext;
  readonly channels: ChannelsStore;
  readonly deliveries: DeliveriesStore;
  readonly sender: SenderService;
  /** Whether this replica still has the job. */
  readonly mayGoOn: () => Promise<boolean>;
  /** Ends an attempt that is under way. A round's own signal only keeps the next from beginning. */
  readonly abortSocket: AbortSignal;
}

type Batch = readonly [Delivery, ...Delivery[]];

const MAX_DUE = 1_000;
const MAX_READ = 5_000;
const CONCURRENT_REPOS = 8;
/** After so many in a row the receiver is down, and it is not worth trying every message on it. */
const FAILURES_BEFORE_REST = 3;
const FIRST_REST_MS = 2_500;
/** A round of webhooks ends after this, so that a change of the channel is noticed. */
const LONGEST_ROUND_MS = 3_000;

/** Works through one channel's queue. A message that waits for a retry holds back only later ones about its repository. */
export class ChannelWorker {
  private readonly pacing = new Pacing();
  private failures = 0;
  private restUntil = 0;
  private mends: number | undefined;

  constructor(private readonly tools: Tools) {}

  /** Someone has mended the channel, or asked for a message again. */
  endRest(): void {
    this.failures = this.restUntil = 0;
  }

  /** Does one round. Returns when it has more to do, in epoch milliseconds. */
  async round(channel: StoredChannel, signal: AbortSignal): Promise<number> {
    const now = this.now();
    if (this.mends !== channel.mends) this.endRest();
    this.mends = channel.mends;
    if (now < this.restUntil && channel.isEnabled) return this.restUntil;
    const { due, dropped, nextAt } = await this.readQueue(channel, new Date(now).toISOString());
    await this.tools.deliveries.save(channel.id, dropped);
    const [first, ...rest] = due;
    if (!first) return dropped.length > 0 ? now : nextAt;
    if (channel.kind === 'webhook') return this.sendEach(channel, due, signal).then(() => now);

    const readyAt = this.pacing.readyAt(due);
    if (now < readyAt) return readyAt;
    const hasArrived = await this.attempt(
      channel,
      this.pacing.sumsUp(due.length, now) ? [first, ...rest] : [first],
      signal,
    );
    this.pacing.noteSent(this.now(), hasArrived);
    return now;
  }

  private async readQueue(
    channel: StoredChannel,
    now: string,
  ): Promise<{ due: Delivery[]; dropped: Delivery[]; nextAt: number }> {
    const [due, dropped, heldBack]: [Delivery[], Delivery[], Set<string>] = [[], [], new Set()];
    let [nextAt, read] = [Infinity, 0];
    const laneOf = laneFinder();
    for await (const queued of this.tools.deliveries.queued(channel.id)) {
      const delivery = afterMends(queued, channel.mends, now);
      const { nextAttemptAt, failures, error } = delivery;
      if (!channel.isEnabled || isOutdated(delivery, now)) {
        dropped.push(
          markFailed(delivery, error ?? (channel.isEnabled ? 'It waited for too long' : 'The channel was turned off')),
        );
      } else if (!heldBack.has(laneOf(delivery))) {
        // A first attempt waits for no other replica's clock.
        if ((failures === 0 && !error) || (nextAttemptAt ?? now) <= now) due.push(delivery);
        else {
          heldBack.add(laneOf(delivery));
          nextAt = Math.min(nextAt, Date.parse(nextAttemptAt ?? now));
        }
      }
      if (++read === MAX_READ || due.length + dropped.length === MAX_DUE) break;
    }
    return { due, dropped, nextAt };
  }

  private async sendEach(channel: StoredChannel, due: readonly Delivery[], signal: AbortSignal): Promise<void> {
    const endAt = performance.now() + LONGEST_ROUND_MS;
    const sendLane = async (lane: readonly Delivery[]): Promise<void> => {
      for (const delivery of lane) {
        if (
          this.now() < this.restUntil ||
          performance.now() > endAt ||
          !(await this.attempt(channel, [delivery], signal))
        )
          return;
      }
    };
    await pMap(groupBy(due, laneFinder()).values(), sendLane, { concurrency: CONCURRENT_REPOS, stopOnError: false });
  }

  /** Returns whether it has arrived. A crash before that is stored sends it again. */
  private async attempt(channel: StoredChannel, batch: Batch, signal: AbortSignal): Promise<boolean> {
    const { context, channels, deliveries, sender, mayGoOn, abortSocket } = this.tools;
    if (signal.aborted || !(await mayGoOn())) return false;
    const outcome = await sender.send(channel, batch, abortSocket);
    const { error, retryAfterMs, isThrottled, isGone } = outcome;
    if (error && abortSocket.aborted) return false;

    const [now, chance] = [context.now(), Math.random()];
    await deliveries.save(
      channel.id,
      batch.map((delivery) => ({
        ...afterAttempt(delivery, outcome, now.toISOString(), chance),
        isSummarized: batch.length > 1,
      })),
    );
    this.failures = error ? this.failures + (isThrottled ? 0 : 1) : 0;
    if (!error) return true;

    if (this.failures <= 1) context.logger.warn({ channel: channel.name, cause: error }, 'A message did not arrive');
    const restMs =
      this.failures < FAILURES_BEFORE_REST
        ? 0
        : Math.min(MINUTE_MS, FIRST_REST_MS * (1 + this.failures - FAILURES_BEFORE_REST));
    this.restUntil = Math.max(
      this.restUntil,
      now.getTime() + Math.max(restMs, isThrottled ? 250 : 0, Math.min(retryAfterMs ?? 0, LONGEST_PAUSE_MS)),
    );
    if (isGone)
      await channels.change((all) =>
        all.map((known) =>
          known.id === channel.id && known.url === channel.url ? { ...known, isEnabled: false } : known,
        ),
      );
    return false;
  }

  private now(): number {
    return this.tools.context.now().getTime();
  }
}
