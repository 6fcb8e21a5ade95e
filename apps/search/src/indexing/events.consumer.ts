import { collapseRepeatFailures, parseEvents, type BatchResult, type BusRecord } from '@crowsnest/bus';
import {
  contentEventSchema,
  DIAGNOSIS_UPDATED,
  diagnosisEventSchema,
  ticketEventSchema,
  TOPICS,
} from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { EventsService } from './events.service';

@Controller()
export class EventsConsumer {
  constructor(private readonly events: EventsService) {}

  @EventPattern(TOPICS.contentEvents)
  async consumeContent(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, contentEventSchema);
    await this.events.indexContent(events);
    return { rejections, applied: events.filter(({ data }) => data.repository).length };
  }

  @EventPattern(TOPICS.diagnosisEvents)
  async consumeDiagnoses(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, diagnosisEventSchema);
    const updates = events.filter((event) => event.type === DIAGNOSIS_UPDATED);
    await this.events.indexDiagnoses(updates);
    return { rejections, applied: updates.length };
  }

  @EventPattern(TOPICS.ticketEvents)
  async consumeTickets(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(collapseRepeatFailures(records), ticketEventSchema);
    return { rejections, applied: await this.events.indexTickets(events) };
  }
}
