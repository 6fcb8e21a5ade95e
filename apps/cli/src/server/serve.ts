import type { ServiceName } from '@crowsnest/contracts';
import { gatewayService } from '@crowsnest/gateway';
import { runStandalone } from '@crowsnest/platform';
import { BACKENDS } from '../installation/backends';

export function serve(name: ServiceName): Promise<never> {
  return runStandalone(name, ({ backendUrls }) => (name === 'gateway' ? gatewayService(backendUrls) : BACKENDS[name]));
}
