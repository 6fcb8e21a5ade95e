export { momentumService } from './app.module';
export { Database } from './database/database';
export * from './database/dump';

// For tests and benchmarks that run the background jobs themselves, or read the database.
export { migrate } from './database/migrate';
export { RetentionJob } from './retention/retention.job';
export { SyncJob } from './sync/sync.job';
