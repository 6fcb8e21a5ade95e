import { IdentitySigner } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module';
import { GATEWAY_OPTIONS, type GatewayOptions } from '../common/gateway.options';
import { StorageModule } from '../storage/storage.module';
import { BackendReader } from './backend-reader';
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
    BackendReader,
    HealthAggregator,
    IdentityEnricher,
    ProxyService,
    TeamWarnings,
  ],
  exports: [BackendClient, BackendReader, ProxyService],
})
export class ProxyModule {}
