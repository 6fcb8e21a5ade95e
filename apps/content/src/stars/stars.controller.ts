import { orNotFound, listQuerySchema, ROUTES, starredQuerySchema } from '@crowsnest/contracts';
import type { Star } from '@crowsnest/entities';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { loginOf } from '../accounts/account';
import { presentLogin } from '../accounts/present';
import { ApiCall } from '../api/api-call';
import { Call, InRepo, type RepoCall } from '../api/call';
import { timeOf, type Json } from '../api/view';
import { presentRepo } from '../repos/present';
import { findStar, stargazersOf, starredBy, StarsService } from './stars.service';

const WITH_TIMES = /application\/vnd\.github(\.v3)?\.star\b/;

@Controller()
export class StarsController {
  constructor(private readonly stars: StarsService) {}

  @Serves(ROUTES['activity/list-stargazers-for-repo'])
  stargazers(@InRepo() call: RepoCall): Promise<Json[]> {
    return call.page(call.query('Star', listQuerySchema), stargazersOf(call.repo), async (star) =>
      asAskedFor(call, star, 'user', await presentLogin(call, star.username)),
    );
  }

  @Serves(ROUTES['activity/get-stargazer-count-for-repo'])
  count(@InRepo() call: RepoCall): Json {
    return { count: call.repo.stars };
  }

  @Serves(ROUTES['activity/list-repos-starred-by-authenticated-user'], ROUTES['activity/list-repos-starred-by-user'])
  async starred(@Call() call: ApiCall): Promise<Json[]> {
    const query = call.query('Star', starredQuerySchema);
    return call.page(query, starredBy(loginOf(await call.account()), call.viewer, query), async ({ star, repo }) =>
      asAskedFor(call, star, 'repo', await presentRepo(call, repo)),
    );
  }

  @Serves(ROUTES['activity/check-repo-is-starred-by-authenticated-user'])
  async check(@InRepo() call: RepoCall): Promise<void> {
    orNotFound(await findStar(call.reader, call));
  }

  @Serves(ROUTES['activity/star-repo-for-authenticated-user'])
  star(@InRepo() call: RepoCall): Promise<void> {
    return this.stars.star(call);
  }

  @Serves(ROUTES['activity/unstar-repo-for-authenticated-user'])
  unstar(@InRepo() call: RepoCall): Promise<void> {
    return this.stars.unstar(call);
  }
}

function asAskedFor(call: ApiCall, star: Star, field: string, thing: Json): Json {
  return call.accepts(WITH_TIMES) ? { starred_at: timeOf(star.created_at), [field]: thing } : thing;
}
