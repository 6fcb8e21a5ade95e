import {
  isSameName,
  validationError,
  ROUTES,
  type Caller,
  type Page,
  type PageQuery,
  type Policy,
  type PolicyBody,
  type PolicyQuery,
  type PolicyRule,
} from '@crowsnest/contracts';
import { CurrentCaller, Serves, ValidBody, ValidQuery } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { PolicyService } from './policy.service';

@Controller()
export class PolicyController {
  constructor(private readonly policy: PolicyService) {}

  @Serves(ROUTES.getPolicy)
  get(@ValidQuery(ROUTES.getPolicy.query) { repo }: PolicyQuery): Promise<Policy> {
    return this.policy.get(repo);
  }

  @Serves(ROUTES.listPolicyRules)
  list(@ValidQuery(ROUTES.listPolicyRules.query) query: PageQuery): Promise<Page<PolicyRule>> {
    return this.policy.list(query);
  }

  @Serves(ROUTES.putPolicy)
  put(
    @ValidQuery(ROUTES.putPolicy.query) query: PolicyQuery,
    @ValidBody(ROUTES.putPolicy.body) body: PolicyBody,
    @CurrentCaller() caller: Caller,
  ): Promise<Policy> {
    return this.policy.change(scopeOf(query, body), () => body, caller);
  }

  @Serves(ROUTES.patchPolicy)
  patch(
    @ValidQuery(ROUTES.patchPolicy.query) query: PolicyQuery,
    @ValidBody(ROUTES.patchPolicy.body) body: PolicyBody,
    @CurrentCaller() caller: Caller,
  ): Promise<Policy> {
    return this.policy.change(scopeOf(query, body), (before) => ({ ...before, ...body }), caller);
  }

  @Serves(ROUTES.deletePolicy)
  async remove(
    @ValidQuery(ROUTES.deletePolicy.query) { repo }: PolicyQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<void> {
    await this.policy.change(repo, () => ({}), caller);
  }
}

/** A `repo` in the body alone would otherwise change the policy of every repository. */
function scopeOf({ repo }: PolicyQuery, body: PolicyBody): string {
  if (body.repo === undefined || isSameName(body.repo, repo)) return repo;
  throw validationError([{ field: 'repo', message: 'belongs in the query, as in /api/v1/policy?repo=acme/api' }]);
}
