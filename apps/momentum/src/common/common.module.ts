import { provideSettings } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { MOMENTUM_CONFIG, selectMomentumConfig } from './momentum.config';

/** The service's settings. */
@Module({
  providers: [provideSettings(MOMENTUM_CONFIG, selectMomentumConfig)],
  exports: [MOMENTUM_CONFIG],
})
export class CommonModule {}
