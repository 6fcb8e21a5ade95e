import { IdentitySigner } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module';
import { GATEWAY_OPTIONS, type GatewayOptions } from '../common/gateway.options';
import { StorageModule } from '../storage/storage.module';
import { BackendApi } from './backend-api';
import { BackendClient } from './backend.client';
import { HealthAggregator } from './health-aggregator';
import { IdentityEnricher } from './identity-enricher';
import { ProxyController } from './proxy.controller';
import { ProxyService } from './proxy.service';
import { TeamWarnings } from './team-warnings';

@Module({
  imports: [AccountsModule, StorageModule],
  controllers: [ProxyController],
  providers: [
    {
      provide: BackendClient,
      inject: [GATEWAY_OPTIONS, IdentitySigner],
      useFactory: ({ addresses }: GatewayOptions, signer: IdentitySigner) => new BackendClient(addresses, signer),
    },
    BackendApi,
    HealthAggregator,
    IdentityEnricher,
    ProxyService,
    TeamWarnings,
  ],
  exports: [BackendClient, BackendApi, ProxyService],
})
export class ProxyModule {}
