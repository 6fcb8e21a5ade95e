import {
  ROUTES,
  type Caller,
  type Page,
  type RemoveWorkflowQuery,
  type Workflow,
  type WorkflowQuery,
} from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Param, Query } from '@nestjs/common';
import { WorkflowsService } from './workflows.service';

@Controller()
export class WorkflowsController {
  constructor(private readonly workflows: WorkflowsService) {}

  @Serves(ROUTES.listWorkflows)
  list(@Query({ schema: ROUTES.listWorkflows.query }) query: WorkflowQuery): Promise<Page<Workflow>> {
    return this.workflows.list(query);
  }

  @Serves(ROUTES.removeWorkflow)
  remove(
    @Param('key') key: string,
    @Query({ schema: ROUTES.removeWorkflow.query }) { repo }: RemoveWorkflowQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<void> {
    return this.workflows.remove(repo, key, caller);
  }
}
