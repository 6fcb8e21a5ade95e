import { assigneeListSchema, labelListSchema, ROUTES } from '@crowsnest/contracts';
import type { Label } from '@crowsnest/entities';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../http/call.decorators';
import { presentLabel } from '../presenters/label.presenter';
import { presentIssue } from '../presenters/thread.presenter';
import type { Json } from '../presenters/view';
import { TriageCommandsService } from './triage-commands.service';

@Controller()
export class TriageController {
  constructor(private readonly commands: TriageCommandsService) {}

  @Serves(ROUTES['issues/add-labels'])
  async addLabels(@InRepo() call: RepoCall): Promise<Json[]> {
    const { labels } = call.body('Label', labelListSchema);
    return presentLabels(call, await this.commands.addLabels(call, call.number('issue_number'), labels));
  }

  @Serves(ROUTES['issues/set-labels'])
  async setLabels(@InRepo() call: RepoCall): Promise<Json[]> {
    const { labels } = call.body('Label', labelListSchema);
    return presentLabels(call, await this.commands.setLabels(call, call.number('issue_number'), labels));
  }

  @Serves(ROUTES['issues/remove-all-labels'])
  async removeAllLabels(@InRepo() call: RepoCall): Promise<void> {
    await this.commands.setLabels(call, call.number('issue_number'), []);
  }

  @Serves(ROUTES['issues/remove-label'])
  async removeLabel(@InRepo() call: RepoCall): Promise<Json[]> {
    return presentLabels(call, await this.commands.removeLabel(call, call.number('issue_number'), call.param('name')));
  }

  @Serves(ROUTES['issues/add-assignees'])
  async addAssignees(@InRepo() call: RepoCall): Promise<Json> {
    const { assignees } = call.body('Issue', assigneeListSchema);
    return presentIssue(
      call,
      call.repo,
      await this.commands.addAssignees(call, call.number('issue_number'), assignees),
    );
  }

  @Serves(ROUTES['issues/remove-assignees'])
  async removeAssignees(@InRepo() call: RepoCall): Promise<Json> {
    const { assignees } = call.body('Issue', assigneeListSchema);
    return presentIssue(
      call,
      call.repo,
      await this.commands.removeAssignees(call, call.number('issue_number'), assignees),
    );
  }
}

function presentLabels(call: RepoCall, labels: readonly Label[]): Json[] {
  return labels.map((label) => presentLabel(call, call.repo, label));
}
