import { DocumentStore, type StoredDocument } from '@crowsnest/dynamo';
import { AccountEntities, accountKeys } from '@crowsnest/entities';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

/** Whose rights a session has. One that a token began has that token's, and ends with it. */
export type Principal = { readonly login: string } | { readonly tokenId: string } | { readonly adminTokenHash: string };

export interface Session {
  readonly grant: Principal;
  readonly secretHash: string;
}

/** A link is good for beginning one session. */
export type SessionKind = 'session' | 'link';

@Injectable()
export class SessionsStore {
  private readonly documents: DocumentStore<Session>;

  constructor({ dynamo, now }: ServiceContext, { table }: AccountEntities) {
    this.documents = new DocumentStore(dynamo, table, z.any(), now);
  }

  async add(kind: SessionKind, id: string, session: Session, end: Date): Promise<void> {
    await this.documents.commit(
      this.documents.put(accountKeys.session(kind, id), session, { expiresAt: Math.floor(end.getTime() / 1000) }),
    );
  }

  get(kind: SessionKind, id: string): Promise<StoredDocument<Session> | undefined> {
    return this.documents.get(accountKeys.session(kind, id));
  }

  /** Returns false if someone else was first. */
  remove({ key, version }: StoredDocument<Session>): Promise<boolean> {
    return this.documents.commit(this.documents.delete(key, version));
  }
}
