import { serveAlone } from '@crowsnest/platform';
import { ingestService } from './app.module';

await serveAlone('ingest', () => ingestService);
