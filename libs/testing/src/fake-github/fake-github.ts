import { hash, randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Cleanup } from '@crowsnest/platform';
import { schemasFor } from '../github-schemas';
import { serveOnLoopback } from '../loopback';
import { runAsSent } from './actions';
import {
  repoIdIn,
  type FakeAnswer,
  type FakeAttempt,
  type FakeRepo,
  type FakeRun,
  type FakeUser,
  type World,
} from './model';
import { made } from './responses';
import { answerRest, fieldsOf } from './rest';

/** `spent` is the hourly limit, and `secondary` the one for bursts. */
type Trouble = 'down' | 'spent' | 'secondary';

/** GitHub on loopback: REST, GraphQL and OAuth. An answer that breaks GitHub's published schemas is noted in `faults`. */
export class FakeGithub implements World {
  readonly token = randomUUID();
  readonly app = { id: 'client-id', secret: randomUUID() };
  readonly repos = new Map<number, FakeRepo>();
  readonly users: FakeUser[] = [];
  readonly schemaErrors: string[] = [];
  /** Each as its status and its path, such as `304 /repositories/7`. */
  readonly calls: string[] = [];
  points = 0;
  /** REST calls that counted against a limit. */
  charged = 0;
  hourlyLimit = 5_000;
  tokenOwner = 'token-owner';
  url = '';
  outage?: Trouble;
  /** The type of GraphQL's error for a spent limit. Both have been seen. */
  limitError = 'RATE_LIMITED';
  /** A query for more times out. */
  maxNodes = 100;
  /** Who is at the browser, for OAuth. */
  visitor?: FakeUser;
  private hour = { endsAt: 0, used: 0 };
  /** The operation and ETag of each body that has passed validation, so that it is not validated again. */
  private readonly validBodies = new Set<string>();
  private lastRunId = 9_000;
  private readonly grants = new Map<string, { user: FakeUser; challenge: string | null }>();
  private readonly userTokens = new Map<string, FakeUser>();

  private constructor(readonly now: () => Date) {}

  static async start(cleanup: Cleanup, now = (): Date => new Date()): Promise<FakeGithub> {
    const github = new FakeGithub(now);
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

  /** A push to `main` that has just finished, or without a conclusion has just begun. */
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

  rerun(run: FakeRun, conclusion?: string): void {
    run.attempts.push({ conclusion, finishedAt: this.now().toISOString() });
  }

  /** The payload of the webhook for the run's latest attempt. */
  webhookPayload(repo: FakeRepo, run: FakeRun): object {
    const workflow = repo.workflows.find(({ id }) => id === run.workflowId);
    return {
      action: 'completed',
      repository: made('minimal-repository', fieldsOf(repo)),
      workflow,
      workflow_run: runAsSent(repo, run),
    };
  }

  addUser(fields: Partial<FakeUser> & { login: string }): FakeUser {
    const user = { id: 500 + this.users.length, starred: [], organizations: [], ...fields };
    this.users.push(user);
    return user;
  }

  private async serve(request: IncomingMessage): Promise<FakeAnswer> {
    const url = new URL(request.url ?? '', this.url);
    const body = JSON.parse((await text(request)) || '{}') as Record<string, never>;
    if (this.outage === 'down') return { status: 503, body: { message: 'Unicorn!' } };
    if (url.pathname.startsWith('/login/')) return this.oauth(url, body);

    const given = request.headers.authorization?.split(' ')[1];
    const viewer = this.userTokens.get(given ?? '');
    if (given && given !== this.token && !viewer) return { status: 401, body: { message: 'Bad credentials' } };
    if (!request.headers['user-agent']) return { status: 403, body: { message: 'Request forbidden: no User-Agent' } };
    if (this.outage) return this.limited(url.pathname === '/graphql');
    if (url.pathname === '/graphql')
      return given ? this.graphql(body) : { status: 401, body: { message: 'Requires authentication' } };

    const answer = this.tagged(answerRest(this, url, given === this.token, viewer), request.headers['if-none-match']);
    return { ...answer, headers: { ...answer.headers, ...this.charge(answer.status === 304 && given ? 0 : 1) } };
  }

  private tagged(answer: FakeAnswer, known: string | undefined): FakeAnswer {
    if (!answer.operation) return answer;
    const json = JSON.stringify(answer.body);
    const etag = `W/"${hash('sha1', json)}"`;
    if (known === etag) return { status: 304, headers: { etag } };
    const validationKey = `${answer.operation} ${etag}`;
    if (!this.validBodies.has(validationKey)) {
      const errors = schemasFor(answer.operation).faultsOfAnswer(answer.operation, 200, JSON.parse(json));
      if (errors.length === 0) this.validBodies.add(validationKey);
      this.schemaErrors.push(...errors);
    }
    return { ...answer, headers: { etag, ...answer.headers } };
  }

  /** It only tells of the limit. `trouble` enforces it. */
  private charge(cost: number): Record<string, string> {
    const now = Math.floor(this.now().getTime() / 1000);
    if (now >= this.hour.endsAt) this.hour = { endsAt: now + 3_600, used: 0 };
    this.hour.used += cost;
    this.charged += cost;
    return {
      'x-ratelimit-limit': String(this.hourlyLimit),
      'x-ratelimit-remaining': String(Math.max(1, this.hourlyLimit - this.hour.used)),
      'x-ratelimit-reset': String(this.hour.endsAt),
    };
  }

  private limited(isGraphql: boolean): FakeAnswer {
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

  private async graphql({
    query = '',
    variables = {},
  }: {
    query?: string;
    variables?: { ids?: string[] };
  }): Promise<FakeAnswer> {
    const { ids = [] } = variables;
    if (ids.length > this.maxNodes || ids.some((id) => this.repos.get(repoIdIn(id))?.isSlow))
      return { status: 502, body: { message: 'We could not respond in time.' } };
    // The GraphQL library is slow to load, and most test files never need it.
    const { answerQuery } = await import('./graphql');
    const { body, points } = await answerQuery(this, query, variables);
    this.points += points;
    return { body };
  }

  private oauth({ pathname, searchParams: query }: URL, body: Record<string, string>): FakeAnswer {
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
