import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, type StoredDocument, type Write } from '@crowsnest/dynamo';
import {
  DiagnosisEntities,
  diagnosisKeys,
  expiryAfter,
  memberRecordSchema,
  signatureStateSchema,
  type CauseMember,
  type MemberRecord,
  type SignatureState,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { Grouping } from '../domain/causes/group-failures';

export interface StoredSignature {
  readonly signature: string;
  readonly state?: StoredDocument<SignatureState>;
  /** By ticket id. */
  readonly records: ReadonlyMap<string, StoredDocument<MemberRecord>>;
}

/** What is known about each signature, and about each ticket that has had it. */
@Injectable()
export class SignaturesStore {
  private readonly states: DocumentStore<SignatureState>;
  private readonly records: DocumentStore<MemberRecord>;

  constructor(
    dynamo: Dynamo,
    { table }: DiagnosisEntities,
    private readonly clock: Clock,
  ) {
    // An item that has expired but still exists must be read too, or a versioned write to it could never succeed.
    this.states = new DocumentStore(dynamo, table, signatureStateSchema, () => new Date(0));
    this.records = new DocumentStore(dynamo, table, memberRecordSchema, () => new Date(0));
  }

  /** Also reads the records of the waiting tickets. */
  async load(signature: string, ticketIds: readonly string[]): Promise<StoredSignature> {
    const state = await this.states.get(diagnosisKeys.signature(signature));
    const ids = [...ticketIds, ...(state?.value.waiting ?? [])];
    const records = await this.records.getMany(ids.map((id) => diagnosisKeys.member(signature, id)));
    return { signature, state, records: new Map(records.map((record) => [record.value.latest.ticketId, record])) };
  }

  async findMember(signature: string, ticketId: string): Promise<CauseMember | undefined> {
    return (await this.records.get(diagnosisKeys.member(signature, ticketId)))?.value.latest;
  }

  /** What has never been part of a cause expires. */
  buildWrites(
    { signature, state, records: stored }: StoredSignature,
    { causeIds, waiting, records }: Grouping,
  ): Write[] {
    const expiresAt = expiryAfter(this.clock.now().toISOString(), DIAGNOSIS_LIMITS.retentionDays);
    return [
      this.states.put(
        diagnosisKeys.signature(signature),
        { causeIds, waiting },
        { expectedVersion: state?.version ?? 0, expiresAt: causeIds.length > 0 ? undefined : expiresAt },
      ),
      ...[...records].map(([id, record]) =>
        this.records.put(diagnosisKeys.member(signature, id), record, {
          expectedVersion: stored.get(id)?.version ?? 0,
          expiresAt: record.joined ? undefined : expiresAt,
        }),
      ),
    ];
  }

  commit(writes: readonly Write[]): Promise<boolean> {
    return this.states.commit(...writes);
  }
}
