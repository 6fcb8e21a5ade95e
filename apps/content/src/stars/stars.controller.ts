import { listQuerySchema, notFound, ROUTES, starredQuerySchema } from '@crowsnest/contracts';
import type { Star } from '@crowsnest/entities';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { ApiCall } from '../http/api-call';
import { InAccount, InRepo, type AccountCall, type RepoCall } from '../http/call.decorators';
import { presentLogin } from '../presenters/account.presenter';
import { presentRepo } from '../presenters/repo.presenter';
import { formatTime, type Json } from '../presenters/view';
import { StarCommandsService } from './star-commands.service';
import { StarQueriesService } from './star-queries.service';

const STAR_MEDIA_TYPE = /application\/vnd\.github(\.v3)?\.star\b/;

@Controller()
export class StarsController {
  constructor(
    private readonly queries: StarQueriesService,
    private readonly commands: StarCommandsService,
  ) {}

  @Serves(ROUTES['activity/list-stargazers-for-repo'])
  async listStargazers(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('Star', listQuerySchema);
    const page = await this.queries.listStargazers(call, query);
    return call.page(query, page, async (star) =>
      addStarTimeIfRequested(call, star, 'user', await presentLogin(call, star.username)),
    );
  }

  @Serves(ROUTES['activity/get-stargazer-count-for-repo'])
  count(@InRepo() call: RepoCall): Json {
    return { count: call.repo.stars };
  }

  @Serves(ROUTES['activity/list-repos-starred-by-authenticated-user'], ROUTES['activity/list-repos-starred-by-user'])
  async listStarred(@InAccount() call: AccountCall): Promise<Json[]> {
    const query = call.query('Star', starredQuerySchema);
    const page = await this.queries.listStarred(call, call.account, query);
    return call.page(query, page, async ({ star, repo }) =>
      addStarTimeIfRequested(call, star, 'repo', await presentRepo(call, repo)),
    );
  }

  @Serves(ROUTES['activity/check-repo-is-starred-by-authenticated-user'])
  async check(@InRepo() call: RepoCall): Promise<void> {
    if (!(await this.queries.isStarred(call))) throw notFound();
  }

  @Serves(ROUTES['activity/star-repo-for-authenticated-user'])
  star(@InRepo() call: RepoCall): Promise<void> {
    return this.commands.star(call);
  }

  @Serves(ROUTES['activity/unstar-repo-for-authenticated-user'])
  unstar(@InRepo() call: RepoCall): Promise<void> {
    return this.commands.unstar(call);
  }
}

function addStarTimeIfRequested(call: ApiCall, star: Star, field: string, resource: Json): Json {
  return call.accepts(STAR_MEDIA_TYPE) ? { starred_at: formatTime(star.created_at), [field]: resource } : resource;
}
