export { ingestService } from './app.module';
export { PollJob } from './watches/poll.job';
