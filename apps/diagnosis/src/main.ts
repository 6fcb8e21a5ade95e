import { runStandalone } from '@crowsnest/platform';
import { diagnosisService } from './app.module';

await runStandalone('diagnosis', () => diagnosisService);
