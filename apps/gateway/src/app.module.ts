import { raiseFormatOnly } from '@crowsnest/dynamo';
import { AccountEntities } from '@crowsnest/entities';
import { AuditLogModule, type ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { AccountsModule } from './accounts/accounts.module';
import { AuditModule } from './audit/audit.module';
import { AuthModule } from './auth/auth.module';
import { BackupModule } from './backup/backup.module';
import { CommonModule } from './common/common.module';
import type { BackendAddresses, GatewayOptions } from './common/gateway.options';
import { DeliveriesModule } from './deliveries/deliveries.module';
import { DigestsModule } from './digests/digests.module';
import { DocsModule } from './docs/docs.module';
import { GateModule } from './gate/gate.module';
import { GraphqlModule } from './graphql/graphql.module';
import { McpModule } from './mcp/mcp.module';
import { MirrorsModule } from './mirrors/mirrors.module';
import { NotificationSettingsModule } from './notification-settings/notification-settings.module';
import { ProxyModule } from './proxy/proxy.module';
import { RelatedModule } from './related/related.module';
import { SearchModule } from './search/search.module';
import { SessionsModule } from './sessions/sessions.module';
import { SignInModule } from './sign-in/sign-in.module';
import { TeamsModule } from './teams/teams.module';
import { TicketStreamModule } from './ticket-stream/ticket-stream.module';
import { TrustedIssuersModule } from './trusted-issuers/trusted-issuers.module';
import { WebModule } from './web/web.module';

@Module({
  imports: [
    AuditLogModule.register('gateway', (dynamo) => new AccountEntities(dynamo).table),
    AccountsModule,
    AuditModule,
    AuthModule,
    BackupModule,
    DeliveriesModule,
    DigestsModule,
    DocsModule,
    GateModule,
    GraphqlModule,
    MirrorsModule,
    McpModule,
    NotificationSettingsModule,
    ProxyModule,
    SearchModule,
    RelatedModule,
    SessionsModule,
    SignInModule,
    TeamsModule,
    TicketStreamModule,
    TrustedIssuersModule,
    WebModule,
  ],
  // The platform's `AuthGuard` needs its `CallerResolver`.
  exports: [AuthModule],
})
class AppModule {}

export function gatewayService(
  addresses: BackendAddresses,
  createArchive?: GatewayOptions['createArchive'],
): ServiceDefinition {
  return {
    name: 'gateway',
    // A release of format 1 does not know viewers, and would accept expired tokens.
    migrations: [raiseFormatOnly],
    module: { module: AppModule, imports: [CommonModule.register({ addresses, createArchive })] },
  };
}
