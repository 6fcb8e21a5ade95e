import type { Settings } from '@crowsnest/settings';

/** The settings that this service reads. */
export type IngestConfig = Settings['ingest'] &
  Pick<Settings, 'github' | 'maxBacklog'> & { readonly usesKafka: boolean };

export const INGEST_CONFIG = Symbol('INGEST_CONFIG');

export function selectIngestConfig({ ingest, github, maxBacklog, kafka }: Settings): IngestConfig {
  return { ...ingest, github, maxBacklog, usesKafka: kafka !== undefined };
}
