import type { Cleanup } from '@crowsnest/platform';
import { hash, randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { FakeStorage } from '../fake-storage';
import { getGithubSchemas } from '../github-schemas';
import { serveOnLoopback } from '../loopback';
import { rerunFailedJobs, toRunPayload } from './actions';
import { FakeGithubApp, SUSPENDED } from './app';
import { FakeContent } from './content';
import {
  parseNodeId,
  type FakeAttempt,
  type FakeCaller,
  type FakeGithubState,
  type FakeHour,
  type FakeRepo,
  type FakeResponse,
  type FakeRun,
  type FakeUser,
} from './model';
import { buildObject } from './responses';
import { handleRest, toRepoFields } from './rest';

/** `spent` means that the hourly rate limit is used up, and `secondary` that the limit on bursts applies. */
type Outage = 'down' | 'spent' | 'secondary';

/**
 * A fake GitHub on loopback, with REST, GraphQL, OAuth and a GitHub App. Responses that violate GitHub's published schemas are listed
 * in `schemaErrors`.
 */
export class FakeGithub implements FakeGithubState {
  readonly token = randomUUID();
  readonly app = { id: 'client-id', secret: randomUUID() };
  readonly repos = new Map<number, FakeRepo>();
  readonly users: FakeUser[] = [];
  readonly schemaErrors: string[] = [];
  /** The status and path of each call, such as `304 /repositories/7`. */
  readonly calls: string[] = [];
  points = 0;
  /** REST calls that counted against a limit. */
  charged = 0;
  hourlyLimit = 5_000;
  tokenOwner = 'token-owner';
  readonly restrictedOrganizations: string[] = [];
  url = '';
  outage?: Outage;
  /** The type of GraphQL's error for a spent limit. Both have been seen. */
  limitError = 'RATE_LIMITED';
  /** A GraphQL query for more nodes than this times out. */
  maxNodes = 100;
  /** A GraphQL query for more nodes than this exceeds the resource limits, and the rest are null. */
  maxResolvedNodes = 100;
  searchTimesOutAfter?: number;
  /** The user who is signed in to GitHub during an OAuth flow. */
  visitor?: FakeUser;
  private readonly hour: FakeHour = { endsAt: 0, used: 0 };
  private githubApp?: FakeGithubApp;
  /** The operation and hash of each body that has passed validation, so that it is not validated again. */
  private readonly validBodies = new Set<string>();
  private lastRunId = 9_000;
  private readonly grants = new Map<string, { user: FakeUser; challenge: string | null }>();
  private readonly userTokens = new Map<string, FakeUser>();

  private constructor(
    readonly now: () => Date,
    readonly storage: FakeStorage,
  ) {}

  static async start(cleanup: Cleanup, now = (): Date => new Date()): Promise<FakeGithub> {
    const github = new FakeGithub(now, await FakeStorage.start(cleanup));
    github.url = await serveOnLoopback(cleanup, (request, response) => {
      void github.serve(request).then(({ status = 200, headers, body }) => {
        github.calls.push(`${status} ${request.url?.split('?')[0]}`);
        response
          .writeHead(status, { 'content-type': 'application/json; charset=utf-8', ...headers })
          .end(JSON.stringify(body));
      });
    });
    return github;
  }

  registerApp(cleanup: Cleanup): FakeGithubApp {
    return (this.githubApp = new FakeGithubApp(cleanup, this));
  }

  addRepo(fields: Partial<FakeRepo> = {}): FakeRepo {
    const id = this.repos.size + 1;
    const repo = {
      id,
      name: `acme/repo-${id}`,
      stars: 1_000,
      description: null,
      isPrivate: false,
      createdAt: '2020-01-01T00:00:00Z',
      issues: [],
      releases: [],
      formerNames: [],
      workflows: [{ id: 1, name: 'CI', state: 'active' }],
      runs: [],
      ...fields,
    };
    this.repos.set(id, repo);
    return repo;
  }

  /** Adds a repository whose issues, pull requests and comments can be mirrored. */
  addContentRepo(fields: Partial<FakeRepo> = {}): FakeRepo & { content: FakeContent } {
    return Object.assign(this.addRepo(fields), { content: new FakeContent(this.now) });
  }

  /** Adds a run for a push to `main`. Without a conclusion, the run is still in progress. */
  addRun(
    repo: FakeRepo,
    conclusion?: string,
    { jobs, ...fields }: Partial<FakeRun & Pick<FakeAttempt, 'jobs'>> = {},
  ): FakeRun {
    const { workflowId = 1, createdAt = this.now().toISOString() } = fields;
    const number = 1 + repo.runs.filter((run) => run.workflowId === workflowId).length;
    const run = {
      id: ++this.lastRunId,
      workflowId,
      number,
      branch: 'main',
      event: 'push',
      commit: `commit-${number}`,
      createdAt,
      attempts: [{ conclusion, finishedAt: createdAt, jobs }],
      ...fields,
    };
    repo.runs.push(run);
    return run;
  }

  rerun(run: FakeRun, conclusion?: string, jobs?: FakeAttempt['jobs']): void {
    run.attempts.push({ conclusion, finishedAt: this.now().toISOString(), jobs });
  }

  /** The payload of the webhook for the run's latest attempt. */
  webhookPayload(repo: FakeRepo, run: FakeRun): object {
    const workflow = repo.workflows.find(({ id }) => id === run.workflowId);
    return {
      action: 'completed',
      repository: buildObject('minimal-repository', toRepoFields(repo)),
      workflow,
      workflow_run: toRunPayload(repo, run),
    };
  }

  addUser(fields: Partial<FakeUser> & { login: string }): FakeUser {
    const user = { id: 500 + this.users.length, starred: [], organizations: [], ...fields };
    this.users.push(user);
    return user;
  }

  private async serve(request: IncomingMessage): Promise<FakeResponse> {
    // GitHub Enterprise Server has the same API under other paths.
    const url = new URL((request.url ?? '').replace(/^\/api(\/v3|(?=\/graphql))/, ''), this.url);
    const body = JSON.parse((await text(request)) || '{}') as Record<string, never>;
    if (this.outage === 'down') return { status: 503, body: { message: 'Unicorn!' } };
    if (url.pathname.startsWith('/login/')) return this.oauth(url, body);

    const appResponse = await this.githubApp?.handle(request.method, url, request.headers.authorization);
    if (appResponse) return this.withEtag(appResponse);

    const given = request.headers.authorization?.split(' ')[1];
    const caller = {
      isTokenOwner: given === this.token,
      viewer: this.userTokens.get(given ?? ''),
      installation: this.githubApp?.authenticate(given ?? '', url.pathname),
    };
    const { installation } = caller;
    if (given && !Object.values(caller).some(Boolean)) return { status: 401, body: { message: 'Bad credentials' } };
    if (!request.headers['user-agent']) return { status: 403, body: { message: 'Request forbidden: no User-Agent' } };
    if (installation?.isSuspended) return SUSPENDED;
    if (this.outage || installation?.isSpent) return this.rateLimitResponse(url.pathname === '/graphql');
    if (url.pathname === '/graphql')
      return given ? this.graphql(body, caller) : { status: 401, body: { message: 'Requires authentication' } };

    const hour = installation?.hour ?? this.hour;
    if (request.method === 'POST') {
      const answer = rerunFailedJobs(this, url.pathname, caller);
      return { ...answer, headers: this.charge(hour, 1) };
    }
    const response = this.withEtag(handleRest(this, url, caller), request.headers['if-none-match'], given);
    const cost = response.status === 304 && given ? 0 : 1;
    return { ...response, headers: { ...response.headers, ...this.charge(hour, cost) } };
  }

  /** An ETag is valid only with the token for which it was made. */
  private withEtag(response: FakeResponse, known?: string, token = ''): FakeResponse {
    if (!response.operation) return response;
    const json = JSON.stringify(response.body);
    const bodyHash = hash('sha1', json);
    const etag = `W/"${hash('sha1', token + bodyHash)}"`;
    if (known === etag) return { status: 304, headers: { etag } };
    const validationKey = `${response.operation} ${bodyHash}`;
    if (!this.validBodies.has(validationKey)) {
      const errors = getGithubSchemas(response.operation).validateResponse(response.operation, 200, JSON.parse(json));
      if (errors.length === 0) this.validBodies.add(validationKey);
      this.schemaErrors.push(...errors);
    }
    return { ...response, headers: { etag, ...response.headers } };
  }

  /** Counts a call and returns the rate limit headers. The limit is enforced only when a test sets `outage`. */
  private charge(hour: FakeHour, cost: number): Record<string, string> {
    const now = Math.floor(this.now().getTime() / 1000);
    if (now >= hour.endsAt) Object.assign(hour, { endsAt: now + 3_600, used: 0 });
    hour.used += cost;
    this.charged += cost;
    return {
      'x-ratelimit-limit': String(this.hourlyLimit),
      'x-ratelimit-remaining': String(Math.max(1, this.hourlyLimit - hour.used)),
      'x-ratelimit-reset': String(hour.endsAt),
    };
  }

  private rateLimitResponse(isGraphql: boolean): FakeResponse {
    if (this.outage === 'secondary')
      return {
        status: 429,
        headers: { 'retry-after': '120' },
        body: { message: 'You have exceeded a secondary rate limit.' },
      };
    const headers = {
      'x-ratelimit-remaining': '0',
      'x-ratelimit-reset': String(Math.floor(this.now().getTime() / 1000) + 1_800),
    };
    const message = 'API rate limit exceeded';
    return isGraphql
      ? { headers, body: { errors: [{ type: this.limitError, message }] } }
      : { status: 403, headers, body: { message } };
  }

  private async graphql(
    {
      query = '',
      variables = {},
    }: {
      query?: string;
      variables?: { ids?: string[] };
    },
    caller: FakeCaller,
  ): Promise<FakeResponse> {
    const { ids = [] } = variables;
    if (ids.length > this.maxNodes || ids.some((id) => this.repos.get(parseNodeId(id))?.isSlow))
      return { status: 502, body: { message: 'We could not respond in time.' } };
    // The GraphQL library is slow to load, and most test files never need it.
    const { executeQuery } = await import('./graphql');
    const { body, points } = await executeQuery(this, query, variables, caller, this.maxResolvedNodes);
    this.points += points;
    return { body };
  }

  private oauth({ pathname, searchParams: query }: URL, body: Record<string, string>): FakeResponse {
    if (pathname.endsWith('/authorize')) {
      const code = randomUUID();
      if (this.visitor) this.grants.set(code, { user: this.visitor, challenge: query.get('code_challenge') });
      const back = new URLSearchParams({
        state: query.get('state') ?? '',
        ...(this.visitor ? { code } : { error: 'access_denied' }),
      });
      return { status: 302, headers: { location: `${query.get('redirect_uri')}?${back.toString()}` } };
    }
    const grant = this.grants.get(body.code ?? '');
    this.grants.delete(body.code ?? '');
    if (
      body.client_secret !== this.app.secret ||
      !grant ||
      grant.challenge !== hash('sha256', body.code_verifier ?? '', 'base64url')
    ) {
      return { body: { error: 'bad_verification_code' } };
    }
    const access_token = `gho_${randomUUID()}`;
    this.userTokens.set(access_token, grant.user);
    return { body: { access_token, token_type: 'bearer', scope: 'read:org' } };
  }
}
