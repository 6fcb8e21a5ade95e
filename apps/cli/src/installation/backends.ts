import { contentService } from '@crowsnest/content';
import { diagnosisService } from '@crowsnest/diagnosis';
import { ingestService } from '@crowsnest/ingest';
import { momentumService } from '@crowsnest/momentum';
import { notifierService } from '@crowsnest/notifier';
import type { ServiceDefinition } from '@crowsnest/platform';
import { searchService } from '@crowsnest/search';
import type { BackendName } from '@crowsnest/settings';
import { ticketsService } from '@crowsnest/tickets';

/** In the order in which `up` starts them. Those that need PostgreSQL come last, because it takes a while to open. */
export const BACKENDS: Readonly<Record<BackendName, ServiceDefinition>> = {
  tickets: ticketsService,
  ingest: ingestService,
  content: contentService,
  notifier: notifierService,
  diagnosis: diagnosisService,
  momentum: momentumService,
  search: searchService,
};
