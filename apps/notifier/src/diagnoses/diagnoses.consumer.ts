import { parseEvents, toBatchResult, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { CAUSE_UPDATED, diagnosisEventSchema, TOPICS } from '@crowsnest/contracts';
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
    const ofCauses = await this.causes.handle(events.filter((event) => event.type === CAUSE_UPDATED));
    return toBatchResult([...ofCauses, ...(await this.diagnoses.handle(events))], rejections);
  }
}
