import { LIMITS } from '@crowsnest/contracts';
import { commitWriteGroups, DocumentStore, Dynamo, type StoredDocument, type Write } from '@crowsnest/dynamo';
import {
  expiryAfter,
  notificationStateSchema,
  NotifierEntities,
  notifierKeys,
  type ItemKey,
  type NotificationState,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { createDelivery } from '../domain/delivery';
import type { Decision } from '../domain/notification-rules';
import { DeliveriesStore } from './deliveries.store';

export type SubjectKind = 'TICKETS' | 'WATCHES' | 'ACTIVITY';

/** The writes that store a subject's state together with the deliveries that it causes. */
export interface StateUpdate {
  readonly key: ItemKey;
  readonly writes: readonly Write[];
}

@Injectable()
export class NotificationStatesStore {
  private readonly documents: DocumentStore<NotificationState>;

  constructor(
    private readonly dynamo: Dynamo,
    private readonly clock: Clock,
    { table }: NotifierEntities,
    private readonly deliveries: DeliveriesStore,
  ) {
    this.documents = new DocumentStore(dynamo, table, notificationStateSchema, { includeExpired: true });
  }

  async getMany(kind: SubjectKind, ids: readonly string[]): Promise<Map<string, StoredDocument<NotificationState>>> {
    const stored = await this.documents.getMany(ids.map((id) => notifierKeys.subject(kind, id)));
    return new Map(stored.map((subject) => [subject.key.SK, subject]));
  }

  async *scan(kind: SubjectKind): AsyncGenerator<StoredDocument<NotificationState>> {
    for (const shard of notifierKeys.subjectShards(kind)) yield* this.documents.query(shard, { pageSize: 500 });
  }

  prepare(key: ItemKey, expectedVersion: number, { state, notifications }: Decision): StateUpdate {
    const now = this.clock.now();
    const expiresAt = state.open ? undefined : expiryAfter(now.toISOString(), LIMITS.historyDays);
    const queued = notifications.flatMap(({ channel, notice, failureIds }) =>
      this.deliveries.buildWrites(channel.id, createDelivery(notice, now, failureIds)),
    );
    return { key, writes: [this.documents.put(key, state, { expectedVersion, expiresAt }), ...queued] };
  }

  /** Returns the updates that were committed. The others met a version conflict. */
  async commit<S extends StateUpdate>(updates: readonly S[]): Promise<S[]> {
    const done: S[] = [];
    await commitWriteGroups(this.dynamo, updates, (committed) => done.push(...committed));
    return done;
  }
}
