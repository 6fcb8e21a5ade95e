import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, readUntilWhole, type StoredDocument, type Write } from '@crowsnest/dynamo';
import {
  DiagnosisEntities,
  diagnosisKeys,
  expiryAfter,
  memberRecordSchema,
  signatureStateSchema,
  type CauseMember,
  type MemberRecord,
  type SignatureState,
  type StoredCause,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { Grouping } from '../domain/causes/group-failures';
import { CausesStore } from './causes.store';

export interface StoredSignature {
  readonly signature: string;
  readonly state?: StoredDocument<SignatureState>;
  /** By ticket id. */
  readonly records: ReadonlyMap<string, StoredDocument<MemberRecord>>;
  readonly causes: readonly StoredDocument<StoredCause>[];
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
    private readonly causes: CausesStore,
  ) {
    this.states = new DocumentStore(dynamo, table, signatureStateSchema, { includeExpired: true });
    this.records = new DocumentStore(dynamo, table, memberRecordSchema, { includeExpired: true });
  }

  /** Also reads the signature's causes, and the records of the waiting tickets. */
  load(signature: string, ticketIds: readonly string[]): Promise<StoredSignature> {
    return readUntilWhole(() => this.read(signature, ticketIds), isWhole);
  }

  async findMember(signature: string, ticketId: string): Promise<CauseMember | undefined> {
    return (await this.records.get(diagnosisKeys.member(signature, ticketId)))?.value.latest;
  }

  /** What has never been part of a cause expires. */
  buildWrites(
    { signature, state, records: stored, causes }: StoredSignature,
    { causeIds, waiting, records, cause }: Grouping,
  ): Write[] {
    const expiresAt = expiryAfter(this.clock.now().toISOString(), DIAGNOSIS_LIMITS.retentionDays);
    const written = Object.fromEntries([...records.keys()].map((id) => [id, (stored.get(id)?.version ?? 0) + 1]));
    if (cause) written[cause.id] = (causes.find(({ value }) => value.id === cause.id)?.version ?? 0) + 1;
    return [
      this.states.put(
        diagnosisKeys.signature(signature),
        { causeIds, waiting, written },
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

  private async read(signature: string, ticketIds: readonly string[]): Promise<StoredSignature> {
    const state = await this.states.get(diagnosisKeys.signature(signature));
    const { causeIds = [], waiting = [] } = state?.value ?? {};
    const [records, causes] = await Promise.all([
      this.records.getMany([...ticketIds, ...waiting].map((id) => diagnosisKeys.member(signature, id))),
      this.causes.getMany(causeIds),
    ]);
    return {
      signature,
      state,
      causes,
      records: new Map(records.map((record) => [record.value.latest.ticketId, record])),
    };
  }
}

/** The record of a ticket that is not waiting needs no check: it is either written, with its version, or not used. */
function isWhole({ state, records, causes }: StoredSignature): boolean {
  const { causeIds = [], waiting = [], written = {} } = state?.value ?? {};
  const getVersion = (id: string): number =>
    (records.get(id) ?? causes.find(({ value }) => value.id === id))?.version ?? 0;
  return [...causeIds, ...waiting].every((id) => getVersion(id) >= (written[id] ?? 0));
}
