import { serveAlone } from '@crowsnest/platform';
import { contentService } from './app.module';

await serveAlone('content', () => contentService);
