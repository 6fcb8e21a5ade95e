export { ingestService } from './app.module';
