import { ROUTES, type Diagnosis, type DiagnosisQuery, type Page } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Param, Query } from '@nestjs/common';
import { DiagnosesService } from './diagnoses.service';

@Controller()
export class DiagnosesController {
  constructor(private readonly diagnoses: DiagnosesService) {}

  @Serves(ROUTES.listDiagnoses)
  list(@Query({ schema: ROUTES.listDiagnoses.query }) query: DiagnosisQuery): Promise<Page<Diagnosis>> {
    return this.diagnoses.list(query);
  }

  @Serves(ROUTES.getDiagnosis)
  get(@Param('id') id: string): Promise<Diagnosis> {
    return this.diagnoses.get(id);
  }
}
