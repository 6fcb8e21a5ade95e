import type { Lease } from '@crowsnest/dynamo';
import { NotifierEntities } from '@crowsnest/entities';
import { BackgroundJob, Clock, LeaseFactory, LOGGER, Metrics } from '@crowsnest/platform';
import { errorMessage } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { CausesStore } from '../storage/causes.store';
import { ChannelsStore } from '../storage/channels.store';
import { DeliveriesStore } from '../storage/deliveries.store';
import { DiagnosesStore } from '../storage/diagnoses.store';
import { SenderService } from '../transports/sender.service';
import { ChannelWorker } from './channel-worker';
import { IdleScheduler } from './idle-scheduler';

/** How soon the sending replica notices what another one has queued. A single process is woken directly. */
const POLL_INTERVAL_MS = { replicated: 2_000, singleProcess: 10_000 };
/**
 * At shutdown, attempts get this long to finish, because one that is aborted may have arrived and would be sent again.
 */
const GRACE_MS = 3_000;

interface WorkerSlot {
  readonly worker: ChannelWorker;
  round?: Promise<void>;
  /** True if something may have been queued since the round began. */
  mayHaveNewWork?: boolean;
  timer?: NodeJS.Timeout;
}

/** Runs one independent worker for each channel, on the one replica that holds the lease. */
@Injectable()
export class DispatchJob extends BackgroundJob {
  private readonly lease: Lease;
  private readonly slots = new Map<string, WorkerSlot>();
  private readonly pollIntervalMs: number;
  private readonly grouped: ReturnType<Metrics['counter']>;
  private readonly shutdown = new AbortController();

  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly clock: Clock,
    leases: LeaseFactory,
    entities: NotifierEntities,
    private readonly channels: ChannelsStore,
    private readonly deliveries: DeliveriesStore,
    private readonly diagnoses: DiagnosesStore,
    private readonly causes: CausesStore,
    private readonly sender: SenderService,
    private readonly scheduler: IdleScheduler,
    metrics: Metrics,
  ) {
    const intervalMs = POLL_INTERVAL_MS[leases.isSingleProcess ? 'singleProcess' : 'replicated'];
    super(logger, intervalMs, 'Cannot send messages yet');
    this.pollIntervalMs = intervalMs;
    this.lease = leases.create(entities.table, 'sending');
    this.grouped = metrics.counter(
      'crowsnest_messages_grouped_total',
      'Messages about tickets that were not sent because of a cause',
      [],
    );
  }

  retryNow(channelId: string): void {
    this.slots.get(channelId)?.worker.resume();
    this.wake();
  }

  async run(signal: AbortSignal): Promise<void> {
    const channels = await this.channels.list();
    for (const [id, { round }] of this.slots)
      if (!round && !channels.some((channel) => channel.id === id)) this.slots.delete(id);
    if (channels.length === 0 || !(await this.lease.acquire())) return;
    for (const channel of channels) {
      const slot = this.getSlot(channel.id);
      slot.mayHaveNewWork = slot.round !== undefined;
      slot.round ??= this.runWorker(slot, channel.id, signal);
    }
  }

  override async beforeApplicationShutdown(): Promise<void> {
    await this.stop();
    const grace = setTimeout(() => this.shutdown.abort(), GRACE_MS);
    for (const slot of this.slots.values()) {
      await slot.round;
      clearTimeout(slot.timer);
    }
    clearTimeout(grace);
    await this.lease.release().catch(() => undefined);
  }

  private getSlot(channelId: string): WorkerSlot {
    const { clock, logger, channels, deliveries, diagnoses, causes, sender, scheduler } = this;
    const slot = this.slots.get(channelId) ?? {
      worker: new ChannelWorker({
        clock,
        logger,
        channels,
        deliveries,
        diagnoses,
        causes,
        countGrouped: (count) => this.grouped.inc(count),
        sender,
        scheduler,
        holdsLease: () => this.lease.acquire(),
        abortSending: this.shutdown.signal,
      }),
    };
    this.slots.set(channelId, slot);
    return slot;
  }

  /** Runs rounds for as long as something is due, and then sets a timer for the next delivery. */
  private async runWorker(slot: WorkerSlot, channelId: string, signal: AbortSignal): Promise<void> {
    clearTimeout(slot.timer);
    try {
      while ((await this.lease.acquire()) && !signal.aborted) {
        slot.mayHaveNewWork = false;
        const channel = (await this.channels.list()).find(({ id }) => id === channelId);
        const waitMs = channel ? (await slot.worker.round(channel, signal)) - this.clock.now().getTime() : Infinity;
        if (waitMs <= 0 || (slot.mayHaveNewWork && waitMs === Infinity)) continue;
        if (waitMs < this.pollIntervalMs || slot.mayHaveNewWork)
          slot.timer = setTimeout(() => this.wake(), slot.mayHaveNewWork ? Math.min(waitMs, 250) : waitMs);
        break;
      }
    } catch (error) {
      this.logFailure(errorMessage(error));
    }
    slot.round = undefined;
  }
}
