import { ROUTES, type Page, type Workflow, type WorkflowQuery } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { WorkflowsService } from './workflows.service';

@Controller()
export class WorkflowsController {
  constructor(private readonly workflows: WorkflowsService) {}

  @Serves(ROUTES.listWorkflows)
  list(@Query({ schema: ROUTES.listWorkflows.query }) query: WorkflowQuery): Promise<Page<Workflow>> {
    return this.workflows.list(query);
  }
}
