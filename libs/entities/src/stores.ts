import type { ServiceName } from '@crowsnest/contracts';
import { AccountEntities } from './accounts';
import { ContentEntities } from './content/table';
import { IngestEntities } from './ingest';
import { NotifierEntities } from './notifier';
import type { DynamoConnection, TableSpec } from './tables';
import { TicketEntities } from './tickets';

/** Every table, by the one service that uses it. */
export function tablesByService(binding: DynamoConnection): Record<ServiceName, readonly TableSpec[]> {
  return {
    gateway: [new AccountEntities(binding).spec],
    ingest: [new IngestEntities(binding).spec],
    tickets: new TicketEntities(binding).specs,
    content: [new ContentEntities(binding).spec],
    momentum: [],
    notifier: [new NotifierEntities(binding).spec],
  };
}
