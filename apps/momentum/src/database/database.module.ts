import { HealthService, SETTINGS } from '@crowsnest/platform';
import type { Settings } from '@crowsnest/settings';
import { Module, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Database } from './database';

/** Opens and migrates PostgreSQL at the start, and closes it after everything else has stopped. */
@Module({
  providers: [{ provide: Database, inject: [SETTINGS], useFactory: (settings: Settings) => Database.open(settings) }],
  exports: [Database],
})
export class DatabaseModule implements OnModuleInit, OnApplicationShutdown {
  constructor(
    private readonly database: Database,
    private readonly health: HealthService,
  ) {}

  onModuleInit(): void {
    this.health.addComponentCheck('momentum: PostgreSQL', () => this.database.asService(() => Promise.resolve(true)));
  }

  onApplicationShutdown(): Promise<void> {
    return this.database.close();
  }
}
