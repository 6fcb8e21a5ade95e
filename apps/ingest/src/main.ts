import { runStandalone } from '@crowsnest/platform';
import { ingestService } from './app.module';

await runStandalone('ingest', () => ingestService);
