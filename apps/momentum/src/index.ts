export { momentumService } from './app.module';

// For tests and benchmarks that run the chores by a clock of their own, or look into the database.
export { migrate } from './database/connect';
export { Database } from './database/database';
export { Retention } from './retention/retention';
export { Syncer } from './sync/syncer';
