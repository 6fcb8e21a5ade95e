import { DIAGNOSIS_LIMITS, toFingerprint, type AuditFields } from '@crowsnest/contracts';
import {
  commitWriteGroups,
  countItems,
  DocumentStore,
  Dynamo,
  readUntilWhole,
  type QueryOptions,
  type StoredDocument,
  type Write,
} from '@crowsnest/dynamo';
import {
  DiagnosisEntities,
  diagnosisKeys,
  expiryAfter,
  queuedRerunSchema,
  storedRerunSchema,
  type ItemKey,
  type QueuedRerun,
  type StoredRerun,
} from '@crowsnest/entities';
import { AuditLog, type Actor } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';

/** A re-run is listed under its ticket and, if it was requested for a cause, under that too. */
@Injectable()
export class RerunsStore {
  private readonly reruns: DocumentStore<StoredRerun>;
  private readonly queue: DocumentStore<QueuedRerun>;

  constructor(
    private readonly dynamo: Dynamo,
    private readonly entities: DiagnosisEntities,
    private readonly audit: AuditLog,
  ) {
    this.reruns = new DocumentStore(dynamo, entities.table, storedRerunSchema, { includeExpired: true });
    this.queue = new DocumentStore(dynamo, entities.table, queuedRerunSchema);
  }

  /** Returns the earlier requests for the same failures, by id. */
  async findEarlier(reruns: readonly StoredRerun[]): Promise<Map<string, StoredDocument<StoredRerun>>> {
    return new Map((await this.reruns.getMany(reruns.map(toTicketKey))).map((stored) => [stored.value.id, stored]));
  }

  /** Returns those that were added. Someone else has just requested the others. */
  async add(
    reruns: readonly StoredRerun[],
    earlier: ReadonlyMap<string, StoredDocument<StoredRerun>>,
    actor: Actor,
  ): Promise<StoredRerun[]> {
    const groups = reruns.map((rerun) => {
      const entries = this.audit.prepareEntries(actor, [toAuditFields(rerun)]);
      const writes = [
        ...this.put(rerun, earlier.get(rerun.id)?.version ?? 0),
        ...(rerun.status === 'queued' ? [this.queue.put(toQueueKey(rerun), { rerun, isSending: false })] : []),
        ...entries.writes,
      ];
      return { rerun, entries, writes };
    });
    const added: StoredRerun[] = [];
    await commitWriteGroups(this.dynamo, groups, (committed) => {
      added.push(...committed.map(({ rerun }) => rerun));
      this.audit.publish(committed.map(({ entries }) => entries));
    });
    return added;
  }

  /** `id` is that of a ticket or of a cause. */
  list(id: string, limit: number, options: QueryOptions): Promise<StoredDocument<StoredRerun>[]> {
    return this.reruns.list(diagnosisKeys.reruns(id), options, limit);
  }

  count(id: string): Promise<number> {
    return countItems(this.entities.table, diagnosisKeys.reruns(id));
  }

  async findNext(source: string): Promise<StoredDocument<QueuedRerun> | undefined> {
    return (await this.queue.list(diagnosisKeys.rerunQueue(source), {}, 1))[0];
  }

  /** Reads the whole queue, in order. */
  listQueued(source: string): Promise<StoredDocument<QueuedRerun>[]> {
    return this.queue.list(diagnosisKeys.rerunQueue(source));
  }

  /** Returns false if another replica has taken it. */
  markSending({ key, value, version }: StoredDocument<QueuedRerun>): Promise<boolean> {
    return this.queue.commit(this.queue.put(key, { ...value, isSending: true }, { expectedVersion: version }));
  }

  /** A re-run that is still `queued` keeps its place. */
  async saveResult(rerun: StoredRerun, queueVersion: number): Promise<void> {
    const key = toQueueKey(rerun);
    // The entry in the queue can be visible before the request that it was added with.
    const request = await readUntilWhole(
      () => this.reruns.get(toTicketKey(rerun)),
      (stored) => stored?.value.requestedAt === rerun.requestedAt,
    );
    await this.queue.commit(
      rerun.status === 'queued'
        ? this.queue.put(key, { rerun, isSending: false }, { expectedVersion: queueVersion })
        : this.queue.delete(key, queueVersion),
      ...this.put(rerun, request?.version ?? 0),
    );
  }

  private put(rerun: StoredRerun, expectedVersion: number): Write[] {
    const { id, repo, cause, requestedAt } = rerun;
    const expiresAt = expiryAfter(requestedAt, DIAGNOSIS_LIMITS.retentionDays);
    const inCause = cause && { PK: diagnosisKeys.reruns(cause.id), SK: `${toFingerprint(repo)} ${id}` };
    return [
      this.reruns.put(toTicketKey(rerun), rerun, { expectedVersion, expiresAt }),
      ...(inCause ? [this.reruns.put(inCause, rerun, { expiresAt })] : []),
    ];
  }
}

function toAuditFields({ repo, ticketId, run, cause, status, reason }: StoredRerun): AuditFields {
  const after = {
    source: run.source,
    runId: run.runId,
    workflowName: run.workflowName,
    causeId: cause?.id,
    status,
    reason,
  };
  return { action: 'rerun.requested', target: repo, targetId: ticketId, after };
}

function toTicketKey({ id, ticketId, run }: StoredRerun): ItemKey {
  return { PK: diagnosisKeys.reruns(ticketId), SK: `${run.finishedAt}#${id}` };
}

/** A single ticket goes before the many of a cause. */
function toQueueKey({ id, run, cause, requestedAt }: StoredRerun): ItemKey {
  return { PK: diagnosisKeys.rerunQueue(run.source), SK: `${cause ? 1 : 0}#${requestedAt}#${id}` };
}
