import { mergeSchema, newPullSchema, notFound, pullPatchSchema, pullQuerySchema, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../api/call';
import type { Json } from '../api/view';
import { IssuesService } from './issues.service';
import { presentFullPull, presentPull } from './present';
import { PullsService } from './pulls.service';
import { pullsOf } from './thread-lists';
import { getPull } from './threads.store';

@Controller()
export class PullsController {
  constructor(
    private readonly pulls: PullsService,
    private readonly issues: IssuesService,
  ) {}

  @Serves(ROUTES['pulls/list'])
  list(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('PullRequest', pullQuerySchema);
    return call.page(query, pullsOf(call.repo, query), (pull) => presentPull(call, call.repo, pull));
  }

  @Serves(ROUTES['pulls/create'])
  async create(@InRepo() call: RepoCall): Promise<Json> {
    return call.created(
      await presentFullPull(call, call.repo, await this.pulls.create(call, call.body('PullRequest', newPullSchema))),
    );
  }

  @Serves(ROUTES['pulls/get'])
  async get(@InRepo() call: RepoCall): Promise<Json> {
    return presentFullPull(call, call.repo, await getPull(call.reader, call.repo, call.number('pull_number')));
  }

  @Serves(ROUTES['pulls/update'])
  async update(@InRepo() call: RepoCall): Promise<Json> {
    const pull = await this.pulls.update(call, call.number('pull_number'), call.body('PullRequest', pullPatchSchema));
    return presentFullPull(call, call.repo, pull);
  }

  @Serves(ROUTES['pulls/delete'])
  delete(@InRepo() call: RepoCall): Promise<void> {
    return this.issues.delete(call, call.number('pull_number'), getPull);
  }

  @Serves(ROUTES['pulls/check-if-merged'])
  async isMerged(@InRepo() call: RepoCall): Promise<void> {
    if ((await getPull(call.reader, call.repo, call.number('pull_number'))).status !== 'merged') throw notFound();
  }

  @Serves(ROUTES['pulls/merge'])
  async merge(@InRepo() call: RepoCall): Promise<Json> {
    const pull = await this.pulls.merge(call, call.number('pull_number'), call.body('PullRequest', mergeSchema));
    return { sha: pull.merge_commit_sha ?? '', merged: true, message: 'Pull Request successfully merged' };
  }
}
