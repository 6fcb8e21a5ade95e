import { TOPICS } from '@crowsnest/contracts';
import { AccountEntities } from '@crowsnest/entities';
import { CallerResolver, provideEntities, provideOutbox, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { Authenticator } from './access/authenticator';
import { GithubMetaController } from './access/github-meta.controller';
import { RateLimits } from './access/rate-limits';
import { TokenCallerResolver } from './access/token-caller-resolver';
import { AccountsController } from './accounts/accounts.controller';
import { AccountsStore } from './accounts/accounts.store';
import { DeletionService } from './accounts/deletion.service';
import { TokensService } from './accounts/tokens.service';
import { UsersService } from './accounts/users.service';
import { Archiver, BackupController } from './backup/backup.controller';
import { DocsController } from './docs/docs.controller';
import { LiveController } from './live/live.controller';
import { TicketFeed } from './live/ticket-feed';
import { Backends, type BackendAddresses } from './proxy/backends';
import { IdentityEnricher } from './proxy/identity-enricher';
import { HealthAggregator } from './proxy/health-aggregator';
import { ProxyController } from './proxy/proxy.controller';
import { ProxyService } from './proxy/proxy.service';
import { SessionsController } from './sign-in/sessions.controller';
import { SessionsService } from './sign-in/sessions.service';
import { SessionsStore } from './sign-in/sessions.store';
import { SignInController } from './sign-in/sign-in.controller';
import { SignInService } from './sign-in/sign-in.service';
import { WebController } from './web/web.controller';

@Module({
  controllers: [
    AccountsController,
    BackupController,
    DocsController,
    GithubMetaController,
    LiveController,
    ProxyController,
    SessionsController,
    SignInController,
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
    RateLimits,
    SessionsService,
    SessionsStore,
    SignInService,
    TicketFeed,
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
        { provide: Backends, useFactory: () => new Backends(addresses) },
        { provide: Archiver, useValue: new Archiver(archive) },
      ],
    },
  };
}
