import { parseEvents, toBatchResult, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { DIAGNOSIS_UPDATED, diagnosisEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { DiagnosesService } from './diagnoses.service';

@Controller()
export class DiagnosesConsumer {
  constructor(private readonly diagnoses: DiagnosesService) {}

  @EventPattern(TOPICS.diagnosisEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, diagnosisEventSchema);
    const updates = events.filter((event) => event.type === DIAGNOSIS_UPDATED);
    await this.diagnoses.handle(updates);
    return toBatchResult(
      updates.map(() => 'applied'),
      rejections,
    );
  }
}
