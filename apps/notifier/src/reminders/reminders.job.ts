import { isSnoozed, parseDuration, type Notice } from '@crowsnest/contracts';
import { addMilliseconds, latest, MINUTE_MS } from '@crowsnest/utils';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { isSubscribed, type StoredChannel } from '../domain/channel';
import { ChannelsStore } from '../storage/channels.store';
import { DispatchJob } from '../dispatch/dispatch.job';
import type { NotificationState, Decision } from '../domain/notification-rules';
import { NotificationStatesStore, type Step } from '../storage/notification-states.store';

const EVERY_MS = 10_000;
/** A look reads every ticket that is known, so it is made ten times in the shortest period, and at least this often. */
const LONGEST_GAP_MS = 15 * MINUTE_MS;
/** After a start, tickets may be known as open only because their events have not been read yet. */
const CATCHING_UP_MS = MINUTE_MS;
const STEPS_PER_COMMIT = 200;

/** Reminds of tickets that are left open. Replicas may race here: each reminder is stored with the note that it was. */
@Injectable()
export class RemindersJob extends BackgroundJob {
  private lookedAt = 0;
  private readonly startedAt: number;

  constructor(
    private readonly context: ServiceContext,
    private readonly channels: ChannelsStore,
    private readonly subjects: NotificationStatesStore,
    private readonly dispatcher: DispatchJob,
  ) {
    super(context.logger, EVERY_MS, 'Cannot send reminders yet');
    this.startedAt = context.now().getTime();
  }

  async run(signal: AbortSignal): Promise<void> {
    const channels = (await this.channels.all()).filter(
      ({ events, isEnabled }) => isEnabled && events.includes('reminder'),
    );
    const now = this.context.now();
    const gapMs = Math.min(LONGEST_GAP_MS, ...channels.map((channel) => periodOf(channel) / 10));
    const lookAt = Math.max(this.lookedAt + gapMs, this.startedAt + Math.min(gapMs, CATCHING_UP_MS));
    if (channels.length === 0 || now.getTime() < lookAt) return;
    const steps: Step[] = [];
    for await (const { key, value, version } of this.subjects.all('TICKETS')) {
      if (signal.aborted) return;
      const hearing = remind(value, channels, now.toISOString());
      if (hearing && steps.push(this.subjects.prepare(key, version, hearing)) === STEPS_PER_COMMIT)
        await this.subjects.commit(steps.splice(0));
    }
    await this.subjects.commit(steps);
    this.lookedAt = now.getTime();
    this.dispatcher.wake();
  }
}

function remind(heard: NotificationState, channels: readonly StoredChannel[], now: string): Decision | undefined {
  if (!heard.open || isSnoozed(heard.open.ticket, now)) return undefined;
  const { ticket, since, remindedAt } = heard.open;
  const notice: Notice = { event: 'reminder', repo: ticket.repo, team: ticket.team, ticket };
  const due = channels.filter(
    (channel) =>
      isSubscribed(channel, notice) &&
      addMilliseconds(latest([since, remindedAt[channel.id]]) ?? since, periodOf(channel)) <= now,
  );
  if (due.length === 0) return undefined;
  const open = { ticket, since, remindedAt: { ...remindedAt, ...Object.fromEntries(due.map(({ id }) => [id, now])) } };
  return { heard: { ...heard, open }, notifications: due.map((channel) => ({ channel, notice })) };
}

function periodOf({ remindAfter }: StoredChannel): number {
  return 1000 * (parseDuration(remindAfter) ?? Infinity);
}
