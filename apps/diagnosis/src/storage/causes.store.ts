import { SIGNATURE_STATUSES, toFingerprint, type TicketStatus } from '@crowsnest/contracts';
import { countItems, DocumentStore, Dynamo, Outbox, type StoredDocument, type Write } from '@crowsnest/dynamo';
import {
  causeMemberSchema,
  DiagnosisEntities,
  diagnosisKeys,
  storedCauseSchema,
  type CauseMember,
  type ItemKey,
  type StoredCause,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import * as z from 'zod';
import type { MemberChange } from '../domain/causes/membership';
import { toCauseEvent } from '../domain/causes/present-cause';

/** A cause, its place in the lists of causes, and the list of its repositories. */
@Injectable()
export class CausesStore {
  private readonly causes: DocumentStore<StoredCause>;
  private readonly listings: DocumentStore<string>;
  private readonly members: DocumentStore<CauseMember>;

  constructor(
    dynamo: Dynamo,
    private readonly entities: DiagnosisEntities,
    private readonly outbox: Outbox,
  ) {
    this.causes = new DocumentStore(dynamo, entities.table, storedCauseSchema);
    this.listings = new DocumentStore(dynamo, entities.table, z.string());
    this.members = new DocumentStore(dynamo, entities.table, causeMemberSchema);
  }

  find(id: string): Promise<StoredDocument<StoredCause> | undefined> {
    return this.causes.get(diagnosisKeys.cause(id));
  }

  getMany(ids: readonly string[]): Promise<StoredDocument<StoredCause>[]> {
    return this.causes.getMany(ids.map(diagnosisKeys.cause));
  }

  /** Newest first. `after` is the `getCausePosition` of the last cause of the previous page. */
  async list(status: TicketStatus, limit: number, after?: string): Promise<StoredCause[]> {
    const listed = await this.listings.list(diagnosisKeys.causes(status), { isDescending: true, after }, limit);
    const stored = await this.getMany(listed.map(({ value: id }) => id));
    return listed.flatMap(
      ({ value: id }) => stored.find(({ value }) => value.id === id && value.status === status)?.value ?? [],
    );
  }

  count(status: TicketStatus): Promise<number> {
    return countItems(this.entities.table, diagnosisKeys.causes(status));
  }

  /** Red ones first, and then by name. */
  listMembers(id: string, limit?: number, after?: string): Promise<StoredDocument<CauseMember>[]> {
    return this.members.list(diagnosisKeys.causeRepos(id), { after }, limit);
  }

  /** Saves a cause with its event, and with any other writes. Returns false after a version conflict. */
  save(
    before: StoredDocument<StoredCause> | undefined,
    cause: StoredCause,
    changes: readonly MemberChange[] = [],
    otherWrites: readonly Write[] = [],
    assignedBy?: string,
  ): Promise<boolean> {
    const { value: old, version = 0 } = before ?? {};
    const getListingKey = ({ status }: StoredCause): ItemKey => ({
      PK: diagnosisKeys.causes(status),
      SK: getCausePosition(cause),
    });
    const writes = [
      this.causes.put(diagnosisKeys.cause(cause.id), cause, { expectedVersion: version }),
      ...(old && old.status !== cause.status ? [this.listings.delete(getListingKey(old))] : []),
      ...(old?.status !== cause.status ? [this.listings.put(getListingKey(cause), cause.id)] : []),
      ...changes.flatMap((change) => this.writeMember(cause.id, change)),
      ...otherWrites,
    ];
    const event = toCauseEvent(
      cause,
      version + 1,
      changes.map(({ after }) => after),
      assignedBy,
    );
    return this.outbox.commit(this.outbox.prepare(writes, [event]));
  }

  private writeMember(causeId: string, { before, after }: MemberChange): Write[] {
    const getKey = (member: CauseMember | undefined): ItemKey | undefined =>
      member && member.status !== 'removed'
        ? {
            PK: diagnosisKeys.causeRepos(causeId),
            SK: `${SIGNATURE_STATUSES.indexOf(member.status)}#${toFingerprint(member.repo)} ${member.ticketId}`,
          }
        : undefined;
    const oldKey = getKey(before);
    const key = getKey(after);
    return [
      ...(oldKey && oldKey.SK !== key?.SK ? [this.members.delete(oldKey)] : []),
      ...(key ? [this.members.put(key, after)] : []),
    ];
  }
}

export function getCausePosition({ createdAt, id }: StoredCause): string {
  return `${createdAt}#${id}`;
}
