import type { BatchResult, BusRecord } from '@crowsnest/bus';
import { TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { NotificationsService } from './notifications.service';

@Controller()
export class NotificationsConsumer {
  constructor(private readonly notifications: NotificationsService) {}

  @EventPattern(TOPICS.ticketEvents)
  consumeTicketEvents(records: BusRecord[]): Promise<BatchResult> {
    return this.notifications.handleTicketRecords(records);
  }

  @EventPattern(TOPICS.watchEvents)
  consumeWatchEvents(records: BusRecord[]): Promise<BatchResult> {
    return this.notifications.handleWatchRecords(records);
  }

  @EventPattern(TOPICS.momentumEvents)
  consumeMomentumEvents(records: BusRecord[]): Promise<BatchResult> {
    return this.notifications.handleMomentumRecords(records);
  }
}
