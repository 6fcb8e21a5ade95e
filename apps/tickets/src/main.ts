import { serveAlone } from '@crowsnest/platform';
import { ticketsService } from './app.module';

await serveAlone('tickets', () => ticketsService);
