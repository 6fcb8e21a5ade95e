import type { QueuedDelivery, StoredChannel } from '@crowsnest/entities';
import type { Clock } from '@crowsnest/platform';
import { groupBy, MINUTE_MS } from '@crowsnest/utils';
import { partition } from 'es-toolkit/array';
import pMap from 'p-map';
import type { Logger } from 'pino';
import { groupsByCause } from '../domain/channel';
import { applyRetryReset, isOutdated, markFailed, MAX_PAUSE_MS, recordAttempt } from '../domain/delivery';
import { createOrderingKeyFinder } from '../domain/delivery-queue';
import { attachDiagnoses, getWantedDiagnosisIds } from '../domain/diagnoses';
import { Pacing, selectBatch } from '../domain/pacing';
import { CausesStore } from '../storage/causes.store';
import type { ChannelsStore } from '../storage/channels.store';
import type { DeliveriesStore } from '../storage/deliveries.store';
import type { DiagnosesStore } from '../storage/diagnoses.store';
import type { SenderService } from '../transports/sender.service';
import { IdleScheduler } from './idle-scheduler';

export interface WorkerDependencies {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly channels: ChannelsStore;
  readonly deliveries: DeliveriesStore;
  readonly diagnoses: DiagnosesStore;
  readonly causes: CausesStore;
  readonly sender: SenderService;
  readonly scheduler: IdleScheduler;
  readonly countGrouped: (count: number) => void;
  /** Returns false once another replica has taken over the sending. */
  readonly holdsLease: () => Promise<boolean>;
  /** Aborts an attempt that is in progress. A round's own signal only prevents the next attempt. */
  readonly abortSending: AbortSignal;
}

type Batch = readonly [QueuedDelivery, ...QueuedDelivery[]];

const MAX_DUE = 1_000;
const MAX_READ = 5_000;
const CONCURRENT_REPOS = 8;
/** After this many failures in a row the receiver is taken to be down, and the worker pauses. */
const FAILURES_BEFORE_PAUSE = 3;
const PAUSE_STEP_MS = 2_500;
/** A round of webhooks ends after this, so that a change of the channel is noticed. */
const MAX_ROUND_MS = 3_000;

/**
 * Sends the messages in one channel's queue. A message that waits for a retry holds back only later messages about the
 * same repository.
 */
export class ChannelWorker {
  private readonly pacing = new Pacing();
  private failures = 0;
  private pausedUntil = 0;
  private retryResetCount: number | undefined;

  constructor(private readonly dependencies: WorkerDependencies) {}

  /** Ends a pause, because someone has changed the channel or asked for a message to be sent again. */
  resume(): void {
    this.failures = this.pausedUntil = 0;
  }

  /** Sends what is due. Returns when there will be more to do, in epoch milliseconds. */
  async round(channel: StoredChannel, signal: AbortSignal): Promise<number> {
    const now = this.now();
    if (this.retryResetCount !== channel.mends) this.resume();
    this.retryResetCount = channel.mends;
    if (now < this.pausedUntil && channel.isEnabled) return this.pausedUntil;
    const { due: queued, dropped, nextAt } = await this.readQueue(channel, new Date(now).toISOString());
    await this.dependencies.deliveries.save(channel.id, dropped);
    const ungrouped = await this.dropGrouped(channel, queued);
    const { ready: due, nextAt: waitEndsAt } = await this.withDiagnoses(channel, ungrouped, now);
    const batch = selectBatch(due);
    const [first, ...rest] = batch;
    if (!first) return dropped.length > 0 || ungrouped.length < queued.length ? now : Math.min(nextAt, waitEndsAt);
    // Programs get each message by itself, and never a summary.
    if (channel.kind === 'webhook' || channel.kind === 'pagerduty')
      return this.sendEach(channel, due, signal).then(() => now);

    const readyAt = this.pacing.readyAt(batch);
    if (now < readyAt) return readyAt;
    const isDelivered = await this.attempt(
      channel,
      this.pacing.shouldSummarize(batch.length, now) ? [first, ...rest] : [first],
      signal,
    );
    this.pacing.recordSend(this.now(), isDelivered);
    return now;
  }

  private async readQueue(
    channel: StoredChannel,
    now: string,
  ): Promise<{ due: QueuedDelivery[]; dropped: QueuedDelivery[]; nextAt: number }> {
    const due: QueuedDelivery[] = [];
    const dropped: QueuedDelivery[] = [];
    const heldBack = new Set<string>();
    let nextAt = Infinity;
    let read = 0;
    const getOrderingKey = createOrderingKeyFinder();
    for await (const queued of this.dependencies.deliveries.scanQueue(channel.id)) {
      await this.dependencies.scheduler.waitForTurn();
      const delivery = applyRetryReset(queued, channel.mends, now);
      const { nextAttemptAt, failures, error } = delivery;
      if (!channel.isEnabled || isOutdated(delivery, now)) {
        dropped.push(
          markFailed(delivery, error ?? (channel.isEnabled ? 'It waited for too long' : 'The channel was turned off')),
        );
      } else if (!heldBack.has(getOrderingKey(delivery))) {
        // A first attempt is always due, even if the replica that queued it has a clock that is ahead.
        if ((failures === 0 && !error) || (nextAttemptAt ?? now) <= now) due.push(delivery);
        else {
          heldBack.add(getOrderingKey(delivery));
          nextAt = Math.min(nextAt, Date.parse(nextAttemptAt ?? now));
        }
      }
      if (++read === MAX_READ || due.length + dropped.length === MAX_DUE) break;
    }
    return { due, dropped, nextAt };
  }

  /** Deletes the messages that a cause's own messages replace, and returns the others. */
  private async dropGrouped(channel: StoredChannel, due: QueuedDelivery[]): Promise<QueuedDelivery[]> {
    const { causes, deliveries, countGrouped } = this.dependencies;
    if (!groupsByCause(channel)) return due;
    const inCauses = await causes.findGrouped(due.flatMap(({ failureIds = [] }) => failureIds));
    const [grouped, others] = partition(
      due,
      ({ failureIds = [], attempts }) =>
        attempts === 0 && failureIds.length > 0 && failureIds.every((id) => inCauses.has(id)),
    );
    await deliveries.remove(channel.id, grouped);
    this.pacing.recordGrouped(grouped);
    countGrouped(grouped.length);
    return others;
  }

  private async withDiagnoses(
    channel: StoredChannel,
    due: QueuedDelivery[],
    now: number,
  ): Promise<ReturnType<typeof attachDiagnoses>> {
    const { diagnoses, causes } = this.dependencies;
    const ids = due.flatMap(getWantedDiagnosisIds);
    if (ids.length === 0) return { ready: due, nextAt: Infinity };
    const [byId, logSources] = await Promise.all([diagnoses.getMany(ids), diagnoses.getLogSources()]);
    const mayJoin = groupsByCause(channel) && [...byId.values()].some(({ diagnosis }) => diagnosis.signature);
    const open = (mayJoin ? await causes.list() : []).filter(({ cause }) => cause.status === 'open');
    return attachDiagnoses(
      due,
      { byId, logSources, openSignatures: new Set(open.map(({ cause }) => cause.signature)) },
      now,
    );
  }

  private async sendEach(channel: StoredChannel, due: readonly QueuedDelivery[], signal: AbortSignal): Promise<void> {
    const endAt = performance.now() + MAX_ROUND_MS;
    const sendInOrder = async (group: readonly QueuedDelivery[]): Promise<void> => {
      for (const delivery of group) {
        if (
          this.now() < this.pausedUntil ||
          performance.now() > endAt ||
          !(await this.attempt(channel, [delivery], signal))
        )
          return;
      }
    };
    await pMap(groupBy(due, createOrderingKeyFinder()).values(), sendInOrder, {
      concurrency: CONCURRENT_REPOS,
      stopOnError: false,
    });
  }

  /** Returns true if the message was delivered. After a crash before that is stored, the message is sent again. */
  private async attempt(channel: StoredChannel, batch: Batch, signal: AbortSignal): Promise<boolean> {
    const { clock, logger, channels, deliveries, sender, scheduler, holdsLease, abortSending } = this.dependencies;
    await scheduler.waitForTurn();
    if (signal.aborted || !(await holdsLease())) return false;
    const outcome = await sender.send(channel, batch, abortSending);
    const { error, retryAfterMs, isThrottled, isGone } = outcome;
    if (error && abortSending.aborted) return false;

    const now = clock.now();
    const random = Math.random();
    await deliveries.save(
      channel.id,
      batch.map((delivery) => ({
        ...recordAttempt(delivery, outcome, now.toISOString(), random),
        isSummarized: batch.length > 1,
      })),
    );
    this.failures = error ? this.failures + (isThrottled ? 0 : 1) : 0;
    if (!error) return true;

    if (this.failures <= 1) logger.warn({ channel: channel.name, cause: error }, 'A message could not be delivered');
    const pauseMs =
      this.failures < FAILURES_BEFORE_PAUSE
        ? 0
        : Math.min(MINUTE_MS, PAUSE_STEP_MS * (1 + this.failures - FAILURES_BEFORE_PAUSE));
    this.pausedUntil = Math.max(
      this.pausedUntil,
      now.getTime() + Math.max(pauseMs, isThrottled ? 250 : 0, Math.min(retryAfterMs ?? 0, MAX_PAUSE_MS)),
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
    return this.dependencies.clock.now().getTime();
  }
}
