import { runStandalone } from '@crowsnest/platform';
import { contentService } from './app.module';

await runStandalone('content', () => contentService);
