import {
  collapseRepeatFailures,
  isRepeatFailure,
  mergeBatchResults,
  parseEvents,
  toBatchResult,
  type BatchResult,
  type BusRecord,
  type EventResult,
} from '@crowsnest/bus';
import {
  momentumEventSchema,
  ticketEventSchema,
  watchEventSchema,
  type ChannelEvent,
  type NumberedEvent,
} from '@crowsnest/contracts';
import { notifierKeys, type StoredChannel } from '@crowsnest/entities';
import { groupBy, retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit/array';
import { DispatchJob } from '../dispatch/dispatch.job';
import { IdleScheduler } from '../dispatch/idle-scheduler';
import {
  decideEvents,
  decideMomentumEvent,
  decideTicketEvent,
  decideWatchEvent,
  type Rule,
} from '../domain/notification-rules';
import { decideTicketMail } from '../domain/personal-rules';
import { recordingOutcomes } from '../domain/trackers/build-state';
import { PersonalMailService } from '../personal-mail/personal-mail.service';
import { ChannelsStore } from '../storage/channels.store';
import { NotificationStatesStore, type SubjectKind } from '../storage/notification-states.store';

/** Ticket events are handled in steps that queue about this many deliveries at most, so that other work can go between. */
const DELIVERIES_PER_STEP = 200;

/** Turns events into queued deliveries, exactly once for each event and channel. */
@Injectable()
export class NotificationsService {
  constructor(
    private readonly channels: ChannelsStore,
    private readonly states: NotificationStatesStore,
    private readonly dispatchJob: DispatchJob,
    private readonly scheduler: IdleScheduler,
    private readonly personalMail: PersonalMailService,
  ) {}

  async handleTicketRecords(records: readonly BusRecord[]): Promise<BatchResult> {
    const channels = await this.channels.list();
    const wanted = dropUnwantedFailures(records, channels);
    const steps = channels.length > 0 ? chunk(wanted, Math.ceil(DELIVERIES_PER_STEP / channels.length)) : [wanted];
    const results: BatchResult[] = [];
    for (const step of steps) {
      if (channels.length > 0) await this.scheduler.waitForTurn();
      const { events, rejections } = parseEvents(step, ticketEventSchema);
      results.push(
        toBatchResult(
          await this.applyEvents('TICKETS', events, recordingOutcomes(decideTicketEvent), channels),
          rejections,
        ),
      );
      await this.personalMail.notify(events.flatMap(decideTicketMail));
    }
    return mergeBatchResults(results);
  }

  async handleWatchRecords(records: readonly BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, watchEventSchema);
    const channels = await this.channels.list();
    return toBatchResult(await this.applyEvents('WATCHES', events, decideWatchEvent, channels), rejections);
  }

  async handleMomentumRecords(records: readonly BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, momentumEventSchema);
    // A repository's events are numbered from 1 again if it is dropped and tracked again, but an activity keeps its id.
    const byActivity = events.map((event) => ({ ...event, subject: event.data.activity.id }));
    const channels = await this.channels.list();
    return toBatchResult(await this.applyEvents('ACTIVITY', byActivity, decideMomentumEvent, channels), rejections);
  }

  private async applyEvents<Event extends NumberedEvent>(
    kind: SubjectKind,
    events: readonly Event[],
    rule: Rule<Event>,
    channels: readonly StoredChannel[],
  ): Promise<EventResult[]> {
    const seen = new Map<string, number>();
    const waiting = new Map<string, Event[]>(groupBy(events, ({ subject }) => subject));
    while (waiting.size > 0) {
      await retryOnConflict(async () => {
        const stored = await this.states.getMany(kind, [...waiting.keys()]);
        const updates = [...waiting].flatMap(([id, subjectEvents]) => {
          const { value: before = { seen: 0 }, version = 0 } = stored.get(id) ?? {};
          if (!seen.has(id)) seen.set(id, before.seen);
          const decision = decideEvents(before, subjectEvents, rule, channels);
          const isLast = subjectEvents.every(({ subjectsequence }) => subjectsequence <= decision.state.seen);
          if (decision.state !== before)
            return { id, isLast, ...this.states.prepare(notifierKeys.subject(kind, id), version, decision) };
          waiting.delete(id);
          return [];
        });
        const done = await this.states.commit(updates);
        for (const { id, isLast } of done) if (isLast) waiting.delete(id);
        if (done.some(({ writes }) => writes.length > 1)) this.dispatchJob.wake();
        return updates.length > 0 && done.length === 0 ? VERSION_CONFLICT : undefined;
      });
    }
    return events.map(({ subject, subjectsequence }) => {
      if (subjectsequence <= (seen.get(subject) ?? 0)) return 'duplicate';
      seen.set(subject, subjectsequence);
      return 'applied';
    });
  }
}

/** Most ticket events are repeat failures. They are not parsed unless a channel needs them. */
function dropUnwantedFailures(records: readonly BusRecord[], channels: readonly StoredChannel[]): readonly BusRecord[] {
  const isWanted = (event: ChannelEvent): boolean =>
    channels.some(({ events, isEnabled }) => isEnabled && events.includes(event));
  if (isWanted('failure')) return records;
  // A reminder shows the ticket's current state, which is in its last event.
  return isWanted('reminder') ? collapseRepeatFailures(records) : records.filter((record) => !isRepeatFailure(record));
}
