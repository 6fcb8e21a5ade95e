import { GithubClient } from '@crowsnest/github';
import { Clock, SETTINGS } from '@crowsnest/platform';
import type { Settings } from '@crowsnest/settings';
import { Module } from '@nestjs/common';

@Module({
  providers: [
    {
      provide: GithubClient,
      inject: [SETTINGS, Clock],
      useFactory: ({ github }: Settings, clock: Clock) => new GithubClient(github, clock.now),
    },
  ],
  exports: [GithubClient],
})
export class GithubModule {}
