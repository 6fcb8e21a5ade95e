import { Clock, SETTINGS } from '@crowsnest/platform';
import type { Settings } from '@crowsnest/settings';
import { Module } from '@nestjs/common';
import { CiHosts } from './ci-hosts';

@Module({
  providers: [
    {
      provide: CiHosts,
      inject: [SETTINGS, Clock],
      useFactory: (settings: Settings, { now }: Clock) => new CiHosts(settings, now),
    },
  ],
  exports: [CiHosts],
})
export class HostsModule {}
