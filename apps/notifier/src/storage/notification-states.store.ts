import { LIMITS } from '@crowsnest/contracts';
import { commitWriteGroups, DocumentStore, type StoredDocument, type Write } from '@crowsnest/dynamo';
import { expiryAfter, NotifierEntities, notifierKeys, type ItemKey } from '@crowsnest/entities';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { DeliveriesStore } from './deliveries.store';
import { createDelivery } from '../domain/delivery';
import type { NotificationState, Decision } from '../domain/notification-rules';

export type SubjectKind = 'TICKETS' | 'WATCHES' | 'ACTIVITY';

/** What has been heard of a subject, to be stored with the deliveries that it causes. */
export interface Step {
  readonly key: ItemKey;
  readonly writes: readonly Write[];
}

@Injectable()
export class NotificationStatesStore {
  private readonly documents: DocumentStore<NotificationState>;

  constructor(
    private readonly context: ServiceContext,
    { table }: NotifierEntities,
    private readonly deliveries: DeliveriesStore,
  ) {
    // One that has expired but is still there must be read, or it could never be written.
    this.documents = new DocumentStore(context.dynamo, table, z.any(), () => new Date(0));
  }

  async getMany(kind: SubjectKind, ids: readonly string[]): Promise<Map<string, StoredDocument<NotificationState>>> {
    const stored = await this.documents.getMany(ids.map((id) => notifierKeys.subject(kind, id)));
    return new Map(stored.map((subject) => [subject.key.SK, subject]));
  }

  async *all(kind: SubjectKind): AsyncGenerator<StoredDocument<NotificationState>> {
    for (const shard of notifierKeys.subjectShards(kind)) yield* this.documents.query(shard, { pageSize: 500 });
  }

  prepare(key: ItemKey, expectedVersion: number, { heard, notifications }: Decision): Step {
    const now = this.context.now();
    const expiresAt = heard.open ? undefined : expiryAfter(now.toISOString(), LIMITS.historyDays);
    const queued = notifications.flatMap(({ channel, notice }) =>
      this.deliveries.writesOf(channel.id, createDelivery(notice, now)),
    );
    return { key, writes: [this.documents.put(key, heard, { expectedVersion, expiresAt }), ...queued] };
  }

  /** Returns the steps that went through. The others have lost a race. */
  async commit<S extends Step>(steps: readonly S[]): Promise<S[]> {
    const done: S[] = [];
    await commitWriteGroups(this.context.dynamo, steps, (committed) => done.push(...committed));
    return done;
  }
}
