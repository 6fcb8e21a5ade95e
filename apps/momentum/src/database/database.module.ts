import { HealthService, LOGGER, SETTINGS } from '@crowsnest/platform';
import type { Settings } from '@crowsnest/settings';
import { Inject, Module, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { Logger } from 'pino';
import { Database } from './database';

/** Opens and migrates PostgreSQL at the start, and closes it after everything else has stopped. */
@Module({
  providers: [
    {
      provide: Database,
      inject: [SETTINGS, LOGGER],
      useFactory: (settings: Settings, logger: Logger) => Database.open(settings, logger),
    },
  ],
  exports: [Database],
})
export class DatabaseModule implements OnModuleInit, OnApplicationShutdown {
  private loggedMissingRights: string | undefined;

  constructor(
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly database: Database,
    private readonly health: HealthService,
  ) {}

  onModuleInit(): void {
    this.health.addComponentCheck('momentum: PostgreSQL', () => this.isReady());
  }

  onApplicationShutdown(): Promise<void> {
    return this.database.close();
  }

  /** Anyone may call `/readyz`, so the names of roles and schemas go only to the log. */
  private async isReady(): Promise<boolean> {
    const missingRights = await this.database.describeMissingRights();
    if (missingRights && missingRights !== this.loggedMissingRights) this.logger.error(missingRights);
    this.loggedMissingRights = missingRights;
    if (missingRights) return false;
    await this.database.probeAsUser();
    return true;
  }
}
