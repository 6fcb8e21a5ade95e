import { serveAlone } from '@crowsnest/platform';
import { momentumService } from './app.module';

await serveAlone('momentum', () => momentumService);
