import { DocumentStore, Dynamo, type StoredDocument } from '@crowsnest/dynamo';
import { AccountEntities, accountKeys, sessionSchema, type Session } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';

/** A link can be used once, to start a session. */
export type SessionKind = 'session' | 'link';

@Injectable()
export class SessionsStore {
  private readonly documents: DocumentStore<Session>;

  constructor(dynamo: Dynamo, clock: Clock, { table }: AccountEntities) {
    this.documents = new DocumentStore(dynamo, table, sessionSchema, clock.now);
  }

  async add(kind: SessionKind, id: string, session: Session, end: Date): Promise<void> {
    await this.documents.commit(
      this.documents.put(accountKeys.session(kind, id), session, { expiresAt: Math.floor(end.getTime() / 1000) }),
    );
  }

  get(kind: SessionKind, id: string): Promise<StoredDocument<Session> | undefined> {
    return this.documents.get(accountKeys.session(kind, id));
  }

  /** Returns false if the session has already been removed. */
  remove({ key, version }: StoredDocument<Session>): Promise<boolean> {
    return this.documents.commit(this.documents.delete(key, version));
  }
}
