import type { ServiceName } from '@crowsnest/contracts';
import { gatewayService } from '@crowsnest/gateway';
import { runStandalone } from '@crowsnest/platform';
import { BACKENDS } from '../installation/backends';
import { removeLeftovers } from '../installation/remove-leftovers';

export async function serve(name: ServiceName): Promise<never> {
  await removeLeftovers();
  return runStandalone(name, ({ backendUrls }) => (name === 'gateway' ? gatewayService(backendUrls) : BACKENDS[name]));
}
