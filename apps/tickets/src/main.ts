import { runStandalone } from '@crowsnest/platform';
import { ticketsService } from './app.module';

await runStandalone('tickets', () => ticketsService);
