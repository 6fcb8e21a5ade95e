export { momentumService } from './app.module';
export { Database } from './database/database';
export * from './database/dump';

// For tests and benchmarks that run the background jobs themselves, or read the database.
export { BackfillJob } from './backfill/backfill.job';
export { computeMomentum } from './domain/momentum';
export { SourcesJob } from './sources/sources.job';
export { SyncJob } from './sync/sync.job';
