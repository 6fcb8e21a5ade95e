import type { Settings } from '@crowsnest/settings';
import pg from 'pg';

/** Creates the database on a PostgreSQL server for a test of search without momentum, which would create it. */
export async function preparePostgres({ momentum }: Settings, services: readonly string[]): Promise<void> {
  if (!momentum.databaseUrl || services.includes('momentum') || !services.includes('search')) return;
  const url = new URL(momentum.databaseUrl);
  const client = new pg.Client(new URL('/postgres', url).href);
  await client.connect();
  await client.query(`CREATE DATABASE ${pg.escapeIdentifier(url.pathname.slice(1))}`).finally(() => client.end());
}
