import { IngestEntities } from '@crowsnest/entities';
import { provideEntities, provideSettings } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { INGEST_CONFIG, selectIngestConfig } from './ingest.config';

/** The service's settings and its table. */
@Module({
  providers: [provideSettings(INGEST_CONFIG, selectIngestConfig), provideEntities(IngestEntities)],
  exports: [INGEST_CONFIG, IngestEntities],
})
export class CommonModule {}
