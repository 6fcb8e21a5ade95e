import { TOPICS } from '@crowsnest/contracts';
import { AccountEntities } from '@crowsnest/entities';
import { CallerResolver, provideEntities, provideOutbox, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { DeletionService } from './accounts/account-deletion.service';
import { AccountsController } from './accounts/accounts.controller';
import { TokensService } from './accounts/tokens.service';
import { UsersService } from './accounts/users.service';
import { Authenticator } from './auth/authenticator';
import { GithubMetaController } from './auth/github-meta.controller';
import { RateLimiter } from './auth/rate-limiter';
import { TokenCallerResolver } from './auth/token-caller-resolver';
import { Archiver, BackupController } from './backup/backup.controller';
import { DocsController } from './docs/docs.controller';
import { BackendClient, type BackendAddresses } from './proxy/backend.client';
import { HealthAggregator } from './proxy/health-aggregator';
import { IdentityEnricher } from './proxy/identity-enricher';
import { ProxyController } from './proxy/proxy.controller';
import { ProxyService } from './proxy/proxy.service';
import { SessionsController } from './sessions/sessions.controller';
import { SessionsService } from './sessions/sessions.service';
import { GithubSignInController } from './sign-in/github-sign-in.controller';
import { GithubSignInService } from './sign-in/github-sign-in.service';
import { AccountsStore } from './storage/accounts.store';
import { SessionsStore } from './storage/sessions.store';
import { TicketStreamController } from './ticket-stream/ticket-stream.controller';
import { TicketStreamService } from './ticket-stream/ticket-stream.service';
import { WebController } from './web/web.controller';

@Module({
  controllers: [
    AccountsController,
    BackupController,
    DocsController,
    GithubMetaController,
    TicketStreamController,
    ProxyController,
    SessionsController,
    GithubSignInController,
    WebController,
  ],
  providers: [
    provideEntities(AccountEntities),
    provideOutbox(TOPICS.accountEvents, (dynamo) => new AccountEntities(dynamo).table),
    { provide: CallerResolver, useExisting: TokenCallerResolver },
    AccountsStore,
    Authenticator,
    DeletionService,
    IdentityEnricher,
    HealthAggregator,
    ProxyService,
    RateLimiter,
    SessionsService,
    SessionsStore,
    GithubSignInService,
    TicketStreamService,
    TokenCallerResolver,
    TokensService,
    UsersService,
  ],
  exports: [CallerResolver],
})
class GatewayModule {}

export function gatewayService(addresses: BackendAddresses, archive?: Archiver['archive']): ServiceDefinition {
  return {
    name: 'gateway',
    module: {
      module: GatewayModule,
      providers: [
        { provide: BackendClient, useFactory: () => new BackendClient(addresses) },
        { provide: Archiver, useValue: new Archiver(archive) },
      ],
    },
  };
}
