import { runStandalone } from '@crowsnest/platform';
import { momentumService } from './app.module';

await runStandalone('momentum', () => momentumService);
