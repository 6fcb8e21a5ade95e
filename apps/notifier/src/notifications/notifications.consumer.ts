import {
  toBatchResult,
  isRepeatFailure,
  parseEvents,
  type BusRecord,
  type EventResult,
  type BatchResult,
} from '@crowsnest/bus';
import {
  momentumEventSchema,
  ticketEventSchema,
  TOPICS,
  watchEventSchema,
  type ChannelEvent,
  type NumberedEvent,
} from '@crowsnest/contracts';
import { notifierKeys } from '@crowsnest/entities';
import { groupBy, VERSION_CONFLICT, retryOnConflict } from '@crowsnest/utils';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import type { StoredChannel } from '../domain/channel';
import { ChannelsStore } from '../storage/channels.store';
import { DispatchJob } from '../dispatch/dispatch.job';
import {
  decideMomentumEvent,
  decideTicketEvent,
  decideWatchEvent,
  type Decision,
  type Rule,
} from '../domain/notification-rules';
import { NotificationStatesStore, type SubjectKind } from '../storage/notification-states.store';

/** More are stored together only where one event causes them. */
const TELLINGS_PER_STEP = 10;

/** Turns events into stored deliveries, each exactly once. */
@Controller()
export class NotificationsConsumer {
  constructor(
    private readonly channels: ChannelsStore,
    private readonly subjects: NotificationStatesStore,
    private readonly dispatcher: DispatchJob,
  ) {}

  @EventPattern(TOPICS.ticketEvents)
  async tickets(records: BusRecord[]): Promise<BatchResult> {
    const channels = await this.channels.all();
    const isWanted = (event: ChannelEvent): boolean =>
      channels.some(({ events, isEnabled }) => isEnabled && events.includes(event));
    // A reminder says how the ticket stands, which its last event shows.
    const needed = new Set(
      isWanted('failure')
        ? records
        : isWanted('reminder')
          ? new Map(records.map((record) => [record.key, record])).values()
          : [],
    );
    const { events, rejections } = parseEvents(
      records.filter((record) => needed.has(record) || !isRepeatFailure(record)),
      ticketEventSchema,
    );
    return toBatchResult(await this.hear('TICKETS', events, decideTicketEvent, channels), rejections);
  }

  @EventPattern(TOPICS.watchEvents)
  async watches(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, watchEventSchema);
    return toBatchResult(await this.hear('WATCHES', events, decideWatchEvent, await this.channels.all()), rejections);
  }

  @EventPattern(TOPICS.momentumEvents)
  async momentum(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, momentumEventSchema);
    // A repository that is forgotten and tracked again is numbered anew, but each piece of news has an id for good.
    const news = events.map((event) => ({ ...event, subject: event.data.activity.id }));
    return toBatchResult(await this.hear('ACTIVITY', news, decideMomentumEvent, await this.channels.all()), rejections);
  }

  private async hear<Event extends NumberedEvent>(
    kind: SubjectKind,
    events: readonly Event[],
    rule: Rule<Event>,
    channels: readonly StoredChannel[],
  ): Promise<EventResult[]> {
    const seen = new Map<string, number>();
    const waiting = new Map<string, Event[]>(groupBy(events, ({ subject }) => subject));
    while (waiting.size > 0) {
      await retryOnConflict(async () => {
        const stored = await this.subjects.getMany(kind, [...waiting.keys()]);
        const steps = [...waiting].flatMap(([id, ofSubject]) => {
          const { value: before = { seen: 0 }, version = 0 } = stored.get(id) ?? {};
          if (!seen.has(id)) seen.set(id, before.seen);
          const hearing = hearSome(before, ofSubject, rule, channels);
          const isLast = ofSubject.every(({ subjectsequence }) => subjectsequence <= hearing.heard.seen);
          if (hearing.heard !== before)
            return { id, isLast, ...this.subjects.prepare(notifierKeys.subject(kind, id), version, hearing) };
          waiting.delete(id);
          return [];
        });
        const done = await this.subjects.commit(steps);
        for (const { id, isLast } of done) if (isLast) waiting.delete(id);
        if (done.some(({ writes }) => writes.length > 1)) this.dispatcher.wake();
        return steps.length > 0 && done.length === 0 ? VERSION_CONFLICT : undefined;
      });
    }
    return events.map(({ subject, subjectsequence }) => {
      if (subjectsequence <= (seen.get(subject) ?? 0)) return 'duplicate';
      seen.set(subject, subjectsequence);
      return 'applied';
    });
  }
}

/** As many of the events that are new as fit one transaction. */
function hearSome<Event extends NumberedEvent>(
  before: Decision['heard'],
  events: readonly Event[],
  rule: Rule<Event>,
  channels: readonly StoredChannel[],
): Decision {
  let hearing: Decision = { heard: before, notifications: [] };
  for (const event of events) {
    if (event.subjectsequence <= hearing.heard.seen) continue;
    const next = rule(hearing.heard, event, channels);
    if (
      hearing.notifications.length > 0 &&
      hearing.notifications.length + next.notifications.length > TELLINGS_PER_STEP
    )
      break;
    hearing = { heard: next.heard, notifications: [...hearing.notifications, ...next.notifications] };
  }
  return hearing;
}
