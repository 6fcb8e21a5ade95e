import { ROUTES, type Page, type Workflow, type WorkflowQuery } from '@crowsnest/contracts';
import { Serves, ValidQuery } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { WorkflowsService } from './workflows.service';

@Controller()
export class WorkflowsController {
  constructor(private readonly workflows: WorkflowsService) {}

  @Serves(ROUTES.listWorkflows)
  list(@ValidQuery(ROUTES.listWorkflows.query) query: WorkflowQuery): Promise<Page<Workflow>> {
    return this.workflows.list(query);
  }
}
