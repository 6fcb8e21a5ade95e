import { BackgroundJob, Clock, LOGGER } from '@crowsnest/platform';
import { MINUTE_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { DispatchJob } from '../dispatch/dispatch.job';
import { decideReminders, getReminderPeriodMs } from '../domain/reminders';
import { ChannelsStore } from '../storage/channels.store';
import { NotificationStatesStore, type StateUpdate } from '../storage/notification-states.store';

const INTERVAL_MS = 10_000;
/** A scan reads every known ticket. It runs ten times in the shortest reminder period, and at least this often. */
const MAX_SCAN_INTERVAL_MS = 15 * MINUTE_MS;
/** After a start, a ticket may only seem open because its events have not been read yet. */
const CATCH_UP_MS = MINUTE_MS;
const UPDATES_PER_COMMIT = 200;

/**
 * Sends reminders for tickets that are left open. Replicas may race here, because a reminder is queued in the same
 * transaction that records it.
 */
@Injectable()
export class RemindersJob extends BackgroundJob {
  private scannedAt = 0;
  private readonly startedAt: number;

  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly clock: Clock,
    private readonly channels: ChannelsStore,
    private readonly states: NotificationStatesStore,
    private readonly dispatchJob: DispatchJob,
  ) {
    super(logger, INTERVAL_MS, 'Cannot send reminders yet');
    this.startedAt = clock.now().getTime();
  }

  async run(signal: AbortSignal): Promise<void> {
    const channels = (await this.channels.list()).filter(
      ({ events, isEnabled }) => isEnabled && events.includes('reminder'),
    );
    const now = this.clock.now();
    const gapMs = Math.min(MAX_SCAN_INTERVAL_MS, ...channels.map((channel) => getReminderPeriodMs(channel) / 10));
    const scanAt = Math.max(this.scannedAt + gapMs, this.startedAt + Math.min(gapMs, CATCH_UP_MS));
    if (channels.length === 0 || now.getTime() < scanAt) return;
    const updates: StateUpdate[] = [];
    for await (const { key, value, version } of this.states.scan('TICKETS')) {
      if (signal.aborted) return;
      const decision = decideReminders(value, channels, now.toISOString());
      if (decision && updates.push(this.states.prepare(key, version, decision)) === UPDATES_PER_COMMIT)
        await this.states.commit(updates.splice(0));
    }
    await this.states.commit(updates);
    this.scannedAt = now.getTime();
    this.dispatchJob.wake();
  }
}
