export { diagnosisService } from './app.module';
// Exported for tests that advance the clock.
export { FetchJob } from './fetching/fetch.job';
