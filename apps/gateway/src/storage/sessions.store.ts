import { LIMITS, timestampSchema } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, type StoredDocument, type Write } from '@crowsnest/dynamo';
import { AccountEntities, accountKeys, expiryAfter, sessionSchema, type Session } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';

/** A link can be used once, to start a session. */
export type SessionKind = 'session' | 'link';

@Injectable()
export class SessionsStore {
  private readonly documents: DocumentStore<Session>;
  private readonly usedStates: DocumentStore<string>;

  constructor(
    dynamo: Dynamo,
    private readonly clock: Clock,
    { table }: AccountEntities,
  ) {
    this.documents = new DocumentStore(dynamo, table, sessionSchema, { now: clock.now });
    this.usedStates = new DocumentStore(dynamo, table, timestampSchema);
  }

  add(kind: SessionKind, id: string, session: Session, end: Date, otherWrites: readonly Write[]): Promise<boolean> {
    const expiresAt = Math.floor(end.getTime() / 1000);
    return this.documents.commit(
      this.documents.put(accountKeys.session(kind, id), session, { expiresAt }),
      ...otherWrites,
    );
  }

  /** Returns false if a sign-in with this state has been finished before. */
  markStateUsed(state: string): Promise<boolean> {
    const now = this.clock.now().toISOString();
    const options = { expectedVersion: 0, expiresAt: expiryAfter(now, LIMITS.sessionDays) };
    return this.usedStates.commit(this.usedStates.put(accountKeys.usedState(state), now, options));
  }

  get(kind: SessionKind, id: string): Promise<StoredDocument<Session> | undefined> {
    return this.documents.get(accountKeys.session(kind, id));
  }

  /** Returns false if the session has already been removed. */
  remove({ key, version }: StoredDocument<Session>, otherWrites: readonly Write[] = []): Promise<boolean> {
    return this.documents.commit(this.documents.delete(key, version), ...otherWrites);
  }
}
