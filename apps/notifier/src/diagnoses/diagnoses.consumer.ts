import { parseEvents, toBatchResult, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { diagnosisEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { DiagnosesService } from './diagnoses.service';

@Controller()
export class DiagnosesConsumer {
  constructor(private readonly diagnoses: DiagnosesService) {}

  @EventPattern(TOPICS.diagnosisEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, diagnosisEventSchema);
    return toBatchResult(await this.diagnoses.handle(events), rejections);
  }
}
