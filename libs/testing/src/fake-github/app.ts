import type { Cleanup } from '@crowsnest/platform';
import type { Environment } from '@crowsnest/settings';
import { HOUR_MS } from '@crowsnest/utils';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempFolder } from '../temp-folder';
import { isInstalledOn, type FakeGithubState, type FakeInstallation, type FakeResponse } from './model';
import { buildObject, NOT_FOUND, paginate } from './responses';

const MAX_JWT_SECONDS = 600;

export const SUSPENDED: FakeResponse = { status: 403, body: { message: 'This installation has been suspended' } };

/** A GitHub App that is registered on the fake GitHub: its key, its installations and their tokens. */
export class FakeGithubApp {
  readonly id = 4_242;
  readonly clientId = 'Iv23liFakeClientId';
  readonly installations: FakeInstallation[] = [];
  /** The settings with which Crowsnest uses this App and no personal token. */
  readonly settings: Environment;
  /** The user or organization that has registered the App. */
  owner = 'app-owner';
  /** How far GitHub's clock is ahead of the system's. JWTs are signed with the system's, whatever a test's clock says. */
  clockSkewSeconds = 0;
  /** Every token expires just before the next call whose path matches. */
  expireTokensAt?: RegExp;
  /** If true, even a new token gets 401. */
  rejectsTokens = false;
  /** GitHub generates the key in PKCS#1. */
  readonly privateKey: string;
  private readonly keys = generateKeyPairSync('rsa', { modulusLength: 2_048 });
  private readonly tokens = new Map<string, { installation: FakeInstallation; expiresAt: number }>();
  private lastInstallationId = 100;

  constructor(
    cleanup: Cleanup,
    private readonly github: FakeGithubState,
  ) {
    const keyFile = join(createTempFolder(cleanup), 'app.pem');
    this.privateKey = this.keys.privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();
    writeFileSync(keyFile, this.privateKey);
    this.settings = { GITHUB_TOKEN: '', GITHUB_APP_ID: String(this.id), GITHUB_APP_PRIVATE_KEY_FILE: keyFile };
  }

  install(owner: string, fields: Partial<FakeInstallation> = {}): FakeInstallation {
    const installation = {
      id: ++this.lastInstallationId,
      owner,
      tokenCount: 0,
      hour: { endsAt: 0, used: 0 },
      ...fields,
    };
    this.installations.push(installation);
    return installation;
  }

  uninstall(installation: FakeInstallation): void {
    this.installations.splice(this.installations.indexOf(installation), 1);
  }

  /** The payload of an `installation` or `installation_repositories` webhook. */
  webhookPayload(action: string, installation: FakeInstallation): object {
    return { action, installation: this.present(installation) };
  }

  /** Returns the installation whose token this is, unless the token has expired or been revoked. */
  authenticate(token: string, path: string): FakeInstallation | undefined {
    if (this.expireTokensAt?.test(path)) {
      this.expireTokensAt = undefined;
      this.tokens.clear();
    }
    const { installation, expiresAt = 0 } = this.tokens.get(token) ?? {};
    const isValid = !this.rejectsTokens && this.github.now().getTime() < expiresAt;
    return isValid ? this.installations.find((known) => known === installation) : undefined;
  }

  /** Returns undefined unless the route is one that takes the App's JWT. */
  async handle(method: string | undefined, url: URL, authorization = ''): Promise<FakeResponse | undefined> {
    if (!/^\/app(\/|$)|^\/repos\/[^/]+\/[^/]+\/installation$/.test(url.pathname)) return undefined;
    const now = new Date(Date.now() + 1000 * this.clockSkewSeconds);
    const message = await this.findJwtError(authorization, now);
    if (message) return { status: 401, headers: { date: now.toUTCString() }, body: { message } };

    const [, id] = /^\/app\/installations\/(\d+)\/access_tokens$/.exec(url.pathname) ?? [];
    if (method === 'POST') return this.createToken(Number(id));
    if (url.pathname === '/app') {
      const createdAt = now.toISOString();
      const body = {
        id: this.id,
        node_id: 'A_1',
        name: 'Crowsnest',
        description: null,
        permissions: {},
        events: [],
        external_url: url.origin,
        html_url: url.origin,
        created_at: createdAt,
        updated_at: createdAt,
        owner: buildObject('simple-user', { login: this.owner }),
      };
      return { operation: 'apps/get-authenticated', body };
    }
    // This is not validated, because GitHub's schema wants an account to be both a user and an enterprise.
    if (url.pathname === '/app/installations')
      return paginate('', url, this.installations, (installation) => this.present(installation));
    const repo = [...this.github.repos.values()].find(
      ({ name }) => `/repos/${name}/installation`.toLowerCase() === url.pathname.toLowerCase(),
    );
    const installation = repo && this.installations.find((known) => isInstalledOn(known, repo));
    return installation ? { body: this.present(installation) } : NOT_FOUND;
  }

  private async findJwtError(authorization: string, now: Date): Promise<string | undefined> {
    const { compactVerify } = await import('jose');
    const [, jwt = ''] = /^bearer (\S+)$/i.exec(authorization) ?? [];
    const verified = await compactVerify(jwt, this.keys.publicKey, { algorithms: ['RS256'] }).catch(() => undefined);
    const claims = JSON.parse(verified ? Buffer.from(verified.payload).toString() : '{}') as Record<
      string,
      number | string
    >;
    const issuedAt = Number(claims.iat);
    const expiresAt = Number(claims.exp);
    const seconds = now.getTime() / 1000;
    if (claims.iss !== this.id && claims.iss !== this.clientId) return 'A JSON web token could not be decoded';
    if (!(issuedAt <= seconds))
      return "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued";
    if (!(expiresAt > seconds))
      return "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires";
    return expiresAt > seconds + MAX_JWT_SECONDS
      ? "'Expiration time' claim ('exp') is too far in the future"
      : undefined;
  }

  private createToken(id: number): FakeResponse {
    const installation = this.installations.find((known) => known.id === id);
    if (!installation) return NOT_FOUND;
    if (installation.isSuspended) return SUSPENDED;
    const token = `ghs_${randomUUID()}`;
    const expiresAt = this.github.now().getTime() + HOUR_MS;
    this.tokens.set(token, { installation, expiresAt });
    installation.tokenCount++;
    return { status: 201, body: { token, expires_at: new Date(expiresAt).toISOString() } };
  }

  private present({ id, owner, isSuspended, selected }: FakeInstallation): object {
    return buildObject('installation', {
      id,
      app_id: this.id,
      account: buildObject('simple-user', { login: owner }),
      repository_selection: selected ? 'selected' : 'all',
      suspended_at: isSuspended ? this.github.now().toISOString() : null,
    });
  }
}
