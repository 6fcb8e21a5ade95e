import { gatewayService } from '@crowsnest/gateway';
import { SQL_FORMAT } from '@crowsnest/momentum';
import { assertFormatSupported } from '@crowsnest/utils';
import { BACKENDS } from '../installation/backends';

/** A service that this release does not know also counts as a newer format. */
export function assertStoreFormatsSupported(what: string, formats: Readonly<Record<string, number>>): void {
  const services = [gatewayService({}), ...Object.values(BACKENDS)];
  const known = new Map<string, number>(services.map(({ name, migrations = [] }) => [name, 1 + migrations.length])).set(
    'momentum',
    SQL_FORMAT,
  );
  for (const [service, format] of Object.entries(formats))
    assertFormatSupported(`${what} of ${service}`, format, known.get(service) ?? 0);
}
