import { GithubClients } from '@crowsnest/github';
import { Clock, SETTINGS } from '@crowsnest/platform';
import type { Settings } from '@crowsnest/settings';
import { Module } from '@nestjs/common';
import { LowPriorityGithub } from './low-priority-github';

@Module({
  providers: [
    {
      provide: GithubClients,
      inject: [SETTINGS, Clock],
      useFactory: ({ github }: Settings, clock: Clock) => new GithubClients(github, clock.now),
    },
    LowPriorityGithub,
  ],
  exports: [GithubClients, LowPriorityGithub],
})
export class GithubModule {}
