import { parseEvents, toBatchResult, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { CAUSE_UPDATED, DIAGNOSIS_UPDATED, diagnosisEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { CausesService } from '../causes/causes.service';
import { DiagnosesService } from './diagnoses.service';

@Controller()
export class DiagnosesConsumer {
  constructor(
    private readonly diagnoses: DiagnosesService,
    private readonly causes: CausesService,
  ) {}

  @EventPattern(TOPICS.diagnosisEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, diagnosisEventSchema);
    const updates = events.filter((event) => event.type === DIAGNOSIS_UPDATED);
    const causeUpdates = events.filter((event) => event.type === CAUSE_UPDATED);
    await this.diagnoses.handle(updates);
    await this.causes.handle(causeUpdates);
    return toBatchResult(
      [...updates, ...causeUpdates].map(() => 'applied'),
      rejections,
    );
  }
}
