import { gatewayService } from '@crowsnest/gateway';
import { Database } from '@crowsnest/momentum';
import { startService, type Engines, type ServiceHost, type StartedService } from '@crowsnest/platform';
import type { FolderSecrets, Settings } from '@crowsnest/settings';
import type { Readable } from 'node:stream';
import { createArchive } from '../backup/create-archive';
import { BACKENDS } from '../installation/backends';

/** What only the gateway needs. */
interface GatewayParts extends Pick<Engines, 'snapshot'>, Pick<Settings, 'tls'> {
  readonly secrets: FolderSecrets;
}

/** Returns the gateway. The services stop in reverse, so it finishes its requests while the others still serve. */
export async function startServices(
  host: ServiceHost,
  { snapshot, secrets, tls }: GatewayParts,
): Promise<StartedService> {
  const started = new Map<string, StartedService>();
  for (const [name, service] of Object.entries(BACKENDS)) started.set(name, await startService(service, host));

  const backends = Object.fromEntries([...started].map(([name, { server }]) => [name, server]));
  const database = started.get('momentum')?.get(Database);
  const { keyring } = host.settings;
  const archive =
    snapshot && database && ((): Promise<Readable> => createArchive({ database, snapshot, secrets, keyring }));
  return startService(gatewayService(backends, archive), { ...host, settings: { ...host.settings, tls } });
}
