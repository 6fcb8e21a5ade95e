import { runStandalone } from '@crowsnest/platform';
import { notifierService } from './app.module';

await runStandalone('notifier', () => notifierService);
