/** Parameter decorators that give a controller its `ApiCall`, with the repository or account that the path names. */
import { ApiError } from '@crowsnest/contracts';
import type { Organization, Repository } from '@crowsnest/entities';
import { PublicUrl } from '@crowsnest/platform';
import { createParamDecorator, Injectable, type PipeTransform } from '@nestjs/common';
import { AccountDirectory } from '../core/account-directory';
import { ContextService } from '../core/context.service';
import type { Account } from '../model/accounts';
import type { RepoContext } from '../model/context';
import { hasName } from '../model/repo-names';
import { ContentTable } from '../store/content-table';
import { ApiCall, type Exchange } from './api-call';

export type RepoCall = ApiCall & RepoContext;
export type AccountCall = ApiCall & { readonly account: Account };
export type OrganizationCall = ApiCall & { readonly organization: Organization };

const HttpExchange = createParamDecorator((_, context): Exchange => {
  const http = context.switchToHttp();
  return { request: http.getRequest(), reply: http.getResponse() };
});

export function Call(): ParameterDecorator {
  return HttpExchange(CallPipe);
}

export function InRepo(): ParameterDecorator {
  return HttpExchange(CallPipe, RepoPipe);
}

/** The account is the user or organization in the path, or else the viewer. */
export function InAccount(): ParameterDecorator {
  return HttpExchange(CallPipe, AccountPipe);
}

export function InOrganization(): ParameterDecorator {
  return HttpExchange(CallPipe, OrganizationPipe);
}

@Injectable()
class CallPipe implements PipeTransform<Exchange, Promise<ApiCall>> {
  constructor(
    private readonly publicUrl: PublicUrl,
    private readonly table: ContentTable,
    private readonly directory: AccountDirectory,
    private readonly contexts: ContextService,
  ) {}

  async transform(exchange: Exchange): Promise<ApiCall> {
    const { caller, users = [] } = exchange.request.identity ?? {};
    if (!caller) throw new Error('A content route was called without a caller');
    const viewer = await this.contexts.getViewer(caller, users);
    return new ApiCall(
      exchange,
      viewer,
      this.publicUrl.forRequest(exchange.request),
      this.table.reader(),
      this.directory,
    );
  }
}

@Injectable()
class RepoPipe implements PipeTransform<ApiCall, Promise<RepoCall>> {
  constructor(private readonly contexts: ContextService) {}

  async transform(call: ApiCall): Promise<RepoCall> {
    const ref = call.param('repository_id')
      ? { id: call.number('repository_id') }
      : { owner: call.param('owner'), name: call.param('repo') };
    const repo = await this.contexts.getRepo(call.viewer, ref);
    if (ref.owner !== undefined && !hasName(repo, ref.owner, ref.name)) redirect(call, repo);
    return Object.assign(call, { repo });
  }
}

@Injectable()
class AccountPipe implements PipeTransform<ApiCall, Promise<AccountCall>> {
  constructor(private readonly contexts: ContextService) {}

  async transform(call: ApiCall): Promise<AccountCall> {
    return Object.assign(call, { account: await this.getAccount(call) });
  }

  private getAccount(call: ApiCall): Account | Promise<Account> {
    if (call.param('org')) return this.contexts.getOrganization(call, call.param('org'));
    return call.param('username') ? this.contexts.getAccount(call, call.param('username')) : call.viewer;
  }
}

@Injectable()
class OrganizationPipe implements PipeTransform<ApiCall, Promise<OrganizationCall>> {
  constructor(private readonly contexts: ContextService) {}

  async transform(call: ApiCall): Promise<OrganizationCall> {
    return Object.assign(call, { organization: await this.contexts.getOrganization(call, call.param('org')) });
  }
}

/** Redirects from a former name. The star routes have no variant by id, so they accept the former name instead. */
function redirect(call: ApiCall, repo: Repository): void {
  const { request, reply } = call.exchange;
  const rest = /^\/api\/v3\/repos\/[^/]+\/[^/?]+(.*)$/.exec(request.url)?.[1];
  if (rest === undefined) return;
  void reply.header('location', `${call.api}/repositories/${repo.id}${rest}`);
  throw new ApiError(
    request.method === 'GET' || request.method === 'HEAD' ? 'moved' : 'moved-for-write',
    'Moved Permanently',
  );
}
