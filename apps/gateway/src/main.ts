import { serveAlone } from '@crowsnest/platform';
import { gatewayService } from './app.module';

await serveAlone('gateway', ({ backendUrls }) => gatewayService(backendUrls));
