import { issuePatchSchema, issueQuerySchema, newIssueSchema, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../api/call';
import type { Json } from '../api/view';
import { IssuesService } from './issues.service';
import { presentIssue } from './present';
import { issuesOf } from './thread-lists';
import { getThread } from './threads.store';

@Controller()
export class IssuesController {
  constructor(private readonly issues: IssuesService) {}

  @Serves(ROUTES['issues/list-for-repo'])
  async list(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('Issue', issueQuerySchema);
    return call.page(query, await issuesOf(call.reader, call.repo, query), (thread) =>
      presentIssue(call, call.repo, thread),
    );
  }

  @Serves(ROUTES['issues/create'])
  async create(@InRepo() call: RepoCall): Promise<Json> {
    return call.created(
      await presentIssue(call, call.repo, await this.issues.create(call, call.body('Issue', newIssueSchema))),
    );
  }

  @Serves(ROUTES['issues/get'])
  async get(@InRepo() call: RepoCall): Promise<Json> {
    return presentIssue(call, call.repo, await getThread(call.reader, call.repo, call.number('issue_number')));
  }

  @Serves(ROUTES['issues/update'])
  async update(@InRepo() call: RepoCall): Promise<Json> {
    return presentIssue(
      call,
      call.repo,
      await this.issues.update(call, call.number('issue_number'), call.body('Issue', issuePatchSchema)),
    );
  }

  @Serves(ROUTES['issues/delete'])
  delete(@InRepo() call: RepoCall): Promise<void> {
    return this.issues.delete(call, call.number('issue_number'));
  }
}
