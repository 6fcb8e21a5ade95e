import { runStandalone } from '@crowsnest/platform';
import { gatewayService } from './app.module';

await runStandalone('gateway', ({ backendUrls }) => gatewayService(backendUrls));
