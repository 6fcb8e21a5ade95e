export { contentService } from './app.module';
