import { ApiError, ROUTES, type User } from '@crowsnest/contracts';
import type { OidcSettings } from '@crowsnest/settings';
import { HOUR_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';
import { applyClaims, findRefusal, getDisplayName } from '../domain/oidc-access';
import { PersonRefusedError } from '../sessions/person-refused-error';
import { SessionsStore } from '../storage/sessions.store';
import { ExternalUsersService } from './external-users.service';
import type { OidcClient } from './oidc.client';
import { NOT_STARTED_HERE, type SignInProvider, type SignInSecrets } from './sign-in-provider';

@Injectable()
export class OidcSignInService implements SignInProvider {
  readonly method = 'oidc';
  readonly callbackPath = ROUTES.finishOidcSignIn.path;

  constructor(
    @Inject(GATEWAY_CONFIG) private readonly config: GatewayConfig,
    private readonly sessions: SessionsStore,
    private readonly users: ExternalUsersService,
  ) {}

  get sessionMs(): number {
    return this.getSettings().sessionHours * HOUR_MS;
  }

  async getAuthorizeUrl(secrets: SignInSecrets, redirectUri: string): Promise<string> {
    return (await this.connect()).getAuthorizeUrl(secrets, redirectUri);
  }

  async finish(
    query: URLSearchParams,
    secrets: SignInSecrets | undefined,
    redirectUri: string,
    address: string,
  ): Promise<User> {
    const settings = this.getSettings();
    if (!secrets) throw new ApiError('unauthenticated', `The state is wrong or has been used. ${NOT_STARTED_HERE}`);
    const claims = await (await this.connect()).getClaims(query, secrets, redirectUri);
    if (!(await this.sessions.markStateUsed(secrets.state)))
      throw new ApiError('unauthenticated', 'The state of this sign-in has been used already. Start again.');

    const name = getDisplayName(claims);
    const refusal = findRefusal(claims, settings);
    const identity = { issuer: claims.iss, subject: claims.sub };
    if (refusal) {
      await this.users.suspend(identity, address);
      throw new PersonRefusedError(name, refusal);
    }
    const update = (user: User): User => applyClaims({ ...user, oidc: identity }, claims, settings);
    return this.users.findOrCreate({ identity, name, role: settings.defaultRole, update }, address);
  }

  /** The client is loaded on demand, so that it does not slow down the start. */
  private async connect(): Promise<OidcClient> {
    const settings = this.getSettings();
    return (await import('./oidc.client')).OidcClient.discover(settings);
  }

  private getSettings(): OidcSettings {
    if (this.config.oidc) return this.config.oidc;
    throw new ApiError('not-found', 'Single sign-on is not set up (CROWSNEST_OIDC_ISSUER).');
  }
}
