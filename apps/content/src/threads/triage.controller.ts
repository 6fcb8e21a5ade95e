import { assigneeListSchema, isSameName, labelListSchema, ApiError, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../api/call';
import type { Json } from '../api/view';
import { labelNamed, labelsOn, type Label } from '../labels/labels';
import { pageOfLabels, presentLabel } from '../labels/present';
import { IssuesService } from './issues.service';
import { presentIssue } from './present';
import { getThread } from './threads.store';

@Controller()
export class TriageController {
  constructor(private readonly issues: IssuesService) {}

  @Serves(ROUTES['issues/list-labels-on-issue'])
  async labels(@InRepo() call: RepoCall): Promise<Json[]> {
    return pageOfLabels(
      call,
      await labelsOn(call.reader, await getThread(call.reader, call.repo, call.number('issue_number'))),
    );
  }

  @Serves(ROUTES['issues/add-labels'])
  addLabels(@InRepo() call: RepoCall): Promise<Json[]> {
    const { labels } = call.body('Label', labelListSchema);
    return this.relabel(call, (present) => [...present.map(({ name }) => name), ...labels]);
  }

  @Serves(ROUTES['issues/set-labels'])
  setLabels(@InRepo() call: RepoCall): Promise<Json[]> {
    const { labels } = call.body('Label', labelListSchema);
    return this.relabel(call, () => labels);
  }

  @Serves(ROUTES['issues/remove-all-labels'])
  async removeAllLabels(@InRepo() call: RepoCall): Promise<void> {
    await this.relabel(call, () => []);
  }

  @Serves(ROUTES['issues/remove-label'])
  removeLabel(@InRepo() call: RepoCall): Promise<Json[]> {
    return this.relabel(call, (present) => {
      const gone = labelNamed(present, call.param('name'));
      if (!gone) throw new ApiError('not-found', 'Label does not exist');
      return present.filter((label) => label !== gone).map(({ name }) => name);
    });
  }

  @Serves(ROUTES['issues/add-assignees'])
  addAssignees(@InRepo() call: RepoCall): Promise<Json> {
    return this.reassign(call, (present, given) => [...present, ...given]);
  }

  @Serves(ROUTES['issues/remove-assignees'])
  removeAssignees(@InRepo() call: RepoCall): Promise<Json> {
    return this.reassign(call, (present, given) =>
      present.filter((login) => !given.some((gone) => isSameName(gone, login))),
    );
  }

  private async relabel(call: RepoCall, decide: (present: Label[]) => string[]): Promise<Json[]> {
    const thread = await this.issues.triage(call, call.number('issue_number'), 'triage', (labels) => ({
      labels: decide(labels),
    }));
    return (await labelsOn(call.reader, thread)).map((label) => presentLabel(call, call.repo, label));
  }

  private async reassign(call: RepoCall, decide: (present: string[], given: string[]) => string[]): Promise<Json> {
    const given = call.body('Issue', assigneeListSchema).assignees;
    const thread = await this.issues.triage(call, call.number('issue_number'), 'read', (_, present) => ({
      assignees: decide(present, given),
    }));
    return presentIssue(call, call.repo, thread);
  }
}
