import { parseEvents, toBatchResult, type BatchResult, type BusRecord, type EventResult } from '@crowsnest/bus';
import { policyEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { PolicyStore } from '../storage/policy.store';

@Controller()
export class PolicyConsumer {
  constructor(private readonly store: PolicyStore) {}

  @EventPattern(TOPICS.policyEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, policyEventSchema);
    const results: EventResult[] = [];
    for (const { data } of events) results.push((await this.store.replace(data)) ? 'applied' : 'duplicate');
    return toBatchResult(results, rejections);
  }
}
