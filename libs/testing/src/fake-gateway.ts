import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { eventMessage } from '@crowsnest/bus';
import { numberedEvent, TOPICS, type AccountEvent, type Caller, type Role, type User } from '@crowsnest/contracts';
import { IDENTITY_HEADER, IdentitySigner, type Identity, type ServiceHost } from '@crowsnest/platform';
import { Api } from './api';
import { serveOnLoopback } from './loopback';

export interface ProxiedRequest {
  readonly method: string;
  readonly url: string;
  readonly body: Buffer;
}

/** Adds to the identity that is signed for a request, as the real gateway does for channels and new organizations. */
export type EnrichIdentity = (request: ProxiedRequest, identity: Identity) => Identity | Promise<Identity>;

/**
 * Stands in for the gateway in the tests of one service, which may not import the real one. It keeps users and tokens
 * in memory, publishes their account events, and forwards requests with a signed identity.
 */
export class FakeGateway {
  readonly users = new Map<string, User>();
  /** A client with the admin's token. */
  api!: Api;
  /** The URL of the service that requests are forwarded to. */
  serviceUrl = '';
  enrich: EnrichIdentity = (_request, identity) => identity;
  private readonly callers = new Map<string, Caller>();
  private readonly eventCounts = new Map<string, number>();
  private readonly signer: IdentitySigner;

  private constructor(private readonly host: ServiceHost) {
    this.signer = new IdentitySigner(host.internalSecret);
  }

  static async start(host: ServiceHost): Promise<FakeGateway> {
    const gateway = new FakeGateway(host);
    const url = await gateway.listen(() => gateway.serviceUrl);
    gateway.api = new Api(url, gateway.createToken(await gateway.createUser('admin', 'admin')));
    return gateway;
  }

  /** Returns a client with the admin's token whose requests are forwarded to another replica of the service. */
  async connectTo(serviceUrl: string): Promise<Api> {
    return new Api(await this.listen(() => serviceUrl), this.api.token);
  }

  async createUser(login: string, role: Role = 'member'): Promise<User> {
    const user = { id: randomUUID(), login, role, createdAt: this.now() };
    await this.publishAccountEvent('crowsnest.user.created.v1', { user, actor: null });
    return user;
  }

  createToken({ id, login, role }: User, limits: Partial<Pick<Caller, 'role' | 'repos'>> = {}): string {
    const token = randomUUID();
    this.callers.set(token, { id, login, role: limits.role ?? role, repos: limits.repos });
    return token;
  }

  /** Also stores the user as the event describes them. */
  async publishAccountEvent(type: AccountEvent['type'], data: AccountEvent['data']): Promise<void> {
    if (type === 'crowsnest.user.purged.v1') this.users.delete(data.user.login.toLowerCase());
    else this.users.set(data.user.login.toLowerCase(), data.user);

    const subject = (data.organization ?? data.user).id;
    const number = (this.eventCounts.get(subject) ?? 0) + 1;
    this.eventCounts.set(subject, number);
    const event = numberedEvent('gateway', number, { type, time: this.now(), subject, data });
    await this.host.bus.publish(TOPICS.accountEvents, [eventMessage(event)]);
  }

  private listen(getServiceUrl: () => string): Promise<string> {
    return serveOnLoopback(this.host.cleanup, (request, response) => {
      this.handle(request, response, getServiceUrl()).catch((error: Error) =>
        response.writeHead(502).end(`The fake gateway failed: ${error.message}`),
      );
    });
  }

  private async handle(request: IncomingMessage, response: ServerResponse, serviceUrl: string): Promise<void> {
    const { method = 'GET', url = '/', headers } = request;
    const proxied = { method, url, body: await buffer(request) };
    const created = method === 'POST' && (await this.createAccountResource(proxied));
    if (created)
      return void response.writeHead(201, { 'content-type': 'application/json' }).end(JSON.stringify(created));

    const identity = await this.enrich(proxied, {
      caller: this.callers.get(headers.authorization?.split(' ')[1] ?? '') ?? null,
      publicUrl: this.host.settings.publicUrl ?? `http://${headers.host}`,
      users: this.findNamedUsers(proxied),
    });
    const forwarded = httpRequest(serviceUrl, {
      method,
      path: url,
      headers: { ...headers, [IDENTITY_HEADER]: this.signer.sign(identity, proxied) },
    });
    // A service that responds early, as with 413, may close the connection while the body is still being sent.
    forwarded.on('error', () => undefined);
    const [upstream] = (await once(forwarded.end(proxied.body), 'response')) as [IncomingMessage];
    upstream.pipe(response.writeHead(upstream.statusCode ?? 502, upstream.headers));
  }

  /** Serves the two routes that `Api.createUser` calls. Returns undefined for any other. */
  private async createAccountResource({ url, body }: ProxiedRequest): Promise<object | undefined> {
    if (url !== '/api/v1/users' && url !== '/api/v1/tokens') return undefined;
    const { login = 'admin', role, repos } = JSON.parse(body.toString()) as Partial<Caller>;
    if (url === '/api/v1/users') return this.createUser(login, role);
    const user = this.users.get(login.toLowerCase());
    if (!user) throw new Error(`The fake gateway has no user ${login}`);
    return { token: this.createToken(user, { role, repos }) };
  }

  private findNamedUsers({ url, body }: ProxiedRequest): User[] {
    // The length is bounded, because an open repetition can overflow the stack on a body of megabytes.
    const words = new Set(`${url} ${body.toString()}`.toLowerCase().match(/(?<![a-z\d-])[a-z\d-]{1,39}(?![a-z\d-])/g));
    return [...words].flatMap((word) => this.users.get(word) ?? []);
  }

  private now(): string {
    return (this.host.now?.() ?? new Date()).toISOString();
  }
}
