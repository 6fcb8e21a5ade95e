import { provideSettings } from '@crowsnest/platform';
import { Module, type DynamicModule } from '@nestjs/common';
import { GATEWAY_CONFIG, selectGatewayConfig } from './gateway.config';
import { GATEWAY_OPTIONS, type GatewayOptions } from './gateway.options';

/** Provides the gateway's settings and options to all of its modules. */
@Module({})
export class CommonModule {
  static register(options: GatewayOptions): DynamicModule {
    const providers = [
      provideSettings(GATEWAY_CONFIG, selectGatewayConfig),
      { provide: GATEWAY_OPTIONS, useValue: options },
    ];
    return { module: CommonModule, global: true, providers, exports: providers };
  }
}
