import { HOSTED_REPO_NAME, notFound, ApiError } from '@crowsnest/contracts';
import { RepoId, Repository } from '@crowsnest/entities';
import { publicUrlOf, ServiceContext } from '@crowsnest/platform';
import { createParamDecorator, Injectable, type PipeTransform } from '@nestjs/common';
import { isLogin } from '../accounts/account';
import { Directory } from '../accounts/directory';
import { isVisible, type Visit } from '../collaborators/rights';
import { bearsName, findRepo } from '../repos/names';
import { ContentTable } from '../store/content-table';
import type { Reader } from '../store/reader';
import { ApiCall, type Exchange } from './api-call';

/** A call about a repository that the viewer may see. */
export type RepoCall = ApiCall & Visit;

const exchangeOf = createParamDecorator((_, context): Exchange => {
  const http = context.switchToHttp();
  return { request: http.getRequest(), reply: http.getResponse() };
});

export function Call(): ParameterDecorator {
  return exchangeOf(CallPipe);
}

export function InRepo(): ParameterDecorator {
  return exchangeOf(CallPipe, RepoPipe);
}

@Injectable()
class CallPipe implements PipeTransform<Exchange, Promise<ApiCall>> {
  constructor(
    private readonly context: ServiceContext,
    private readonly table: ContentTable,
    private readonly directory: Directory,
  ) {}

  async transform(exchange: Exchange): Promise<ApiCall> {
    const { table, directory } = this;
    const { caller, users = [] } = exchange.request.identity ?? {};
    if (!caller) throw new Error('Every content route has a caller');
    await Promise.all(users.map((user) => directory.learnUser(user)));
    const web = publicUrlOf(exchange.request, this.context.settings.publicUrl);
    // The rights are this token's, which may be fewer than its user's.
    const viewer = { ...(await directory.learnUser(caller)), site_admin: caller.role === 'admin' };
    return new ApiCall(exchange, { viewer, web, table, directory });
  }
}

@Injectable()
class RepoPipe implements PipeTransform<ApiCall, Promise<RepoCall>> {
  constructor(private readonly table: ContentTable) {}

  async transform(call: ApiCall): Promise<RepoCall> {
    const reader = this.table.reader();
    const isById = call.param('repository_id') !== '';
    const repo = await (isById ? byId(reader, call.number('repository_id')) : byName(reader, call));
    if (!repo || !(await isVisible(reader, repo, call.viewer))) throw notFound();
    if (!isById && !bearsName(repo, call.param('owner'), call.param('repo'))) redirect(call, repo);
    return Object.assign(call, { repo });
  }
}

async function byId(reader: Reader, id: number): Promise<Repository | undefined> {
  const pointer = await reader.get(RepoId, { id });
  return pointer && reader.get(Repository, pointer);
}

async function byName(reader: Reader, call: ApiCall): Promise<Repository | undefined> {
  const [owner, name] = [call.param('owner'), call.param('repo')];
  return isLogin(owner) && HOSTED_REPO_NAME.test(name) ? findRepo(reader, owner, name) : undefined;
}

/** The star routes have no form by id, and simply follow the old name. */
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
