import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import { knownCauseSchema, TicketEntities, ticketKeys, type KnownCause } from '@crowsnest/entities';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';

/** This service's copies of the causes. An open one is also in a list. */
@Injectable()
export class CausesStore {
  private readonly documents: DocumentStore<KnownCause>;

  constructor(dynamo: Dynamo, { log }: TicketEntities) {
    this.documents = new DocumentStore(dynamo, log, knownCauseSchema);
  }

  async find(id: string): Promise<KnownCause | undefined> {
    return (await this.documents.get(ticketKeys.cause(id)))?.value;
  }

  async listOpen(): Promise<KnownCause[]> {
    return (await this.documents.list(ticketKeys.openCauses)).map(({ value }) => value);
  }

  /** Does nothing if the stored copy is as new already. */
  save(cause: KnownCause): Promise<void> {
    const key = ticketKeys.cause(cause.id);
    const listed = { PK: ticketKeys.openCauses, SK: cause.id };
    return retryOnConflict(async () => {
      const { value: known, version = 0 } = (await this.documents.get(key)) ?? {};
      if (known && known.sequence >= cause.sequence) return undefined;
      const isSaved = await this.documents.commit(
        this.documents.put(key, cause, { expectedVersion: version }),
        cause.status === 'open' ? this.documents.put(listed, cause) : this.documents.delete(listed),
      );
      return isSaved ? undefined : VERSION_CONFLICT;
    });
  }
}
