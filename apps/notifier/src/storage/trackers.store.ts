import { ApiError, findItemChanges, getChangeVerb, type AuditFields } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, fitsOneItem, SecretCodec } from '@crowsnest/dynamo';
import { Keyring } from '@crowsnest/encryption';
import {
  NotifierEntities,
  notifierKeys,
  TRACKER_SECRETS,
  trackerListSchema,
  type StoredTracker,
} from '@crowsnest/entities';
import { AuditLog, type Actor, type CommitWith } from '@crowsnest/platform';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import { getTrackerSettings } from '../domain/trackers/tracker';

@Injectable()
export class TrackersStore {
  private readonly documents: DocumentStore<StoredTracker[]>;
  private readonly secrets: SecretCodec;

  constructor(
    dynamo: Dynamo,
    { table }: NotifierEntities,
    keyring: Keyring,
    private readonly audit: AuditLog,
  ) {
    this.secrets = new SecretCodec(keyring, TRACKER_SECRETS);
    this.documents = new DocumentStore(dynamo, table, trackerListSchema);
  }

  async list(): Promise<StoredTracker[]> {
    return this.secrets.decrypt(notifierKeys.trackers, (await this.documents.get(notifierKeys.trackers))?.value ?? []);
  }

  /** `decide` is called again after a version conflict. */
  change(decide: (trackers: StoredTracker[]) => StoredTracker[], actor: Actor): Promise<StoredTracker[]> {
    const key = notifierKeys.trackers;
    return retryOnConflict(async () => {
      const { value = [], version = 0 } = (await this.documents.get(key)) ?? {};
      const before = this.secrets.decrypt(key, value);
      const after = decide(before);
      const encrypted = this.secrets.encrypt(key, after);
      if (!fitsOneItem(encrypted))
        throw new ApiError('limit-reached', 'The trackers together are over 400 KB. Use fewer, wider patterns.');
      const write = this.documents.put(key, encrypted, { expectedVersion: version });
      const commit: CommitWith = (auditWrites) => this.documents.commit(write, ...auditWrites);
      return (await this.audit.record(actor, describeTrackerChanges(before, after), commit)) ? after : VERSION_CONFLICT;
    });
  }
}

export function getTrackerById(trackers: readonly StoredTracker[], id: string): StoredTracker {
  const tracker = trackers.find((candidate) => candidate.id === id.toLowerCase());
  if (!tracker) throw new ApiError('not-found', 'There is no tracker with this id.');
  return tracker;
}

/** An entry says that the token has changed, but not to what. */
function describeTrackerChanges(before: readonly StoredTracker[], after: readonly StoredTracker[]): AuditFields[] {
  return findItemChanges(before, after).flatMap(({ item, before: was, after: now }): AuditFields[] => {
    const oldFields = was && getTrackerSettings(was);
    const newFields = now && getTrackerSettings(now);
    const hasNewToken = was && now && was.token !== now.token;
    if (!hasNewToken && isDeepStrictEqual(oldFields, newFields)) return [];
    const fields = hasNewToken ? { ...newFields, changedSecrets: ['token'] } : newFields;
    return [
      {
        action: `tracker.${getChangeVerb(was, now)}`,
        target: item.name,
        targetId: item.id,
        before: oldFields,
        after: fields,
      },
    ];
  });
}
