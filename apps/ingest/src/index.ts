export { ingestService } from './app.module';
export { Poller } from './watches/poller.job';
