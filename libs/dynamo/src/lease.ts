import { randomUUID } from 'node:crypto';
import { leaseKey, leaseSchema, type ItemKey, type LeaseRecord, type SharedTable } from '@crowsnest/entities';
import { DocumentStore } from './document-store';
import type { Dynamo } from './dynamo';

/** How long the other replicas wait for a holder that has died. */
const LEASE_DURATION_MS = 30_000;
const RENEW_AFTER_MS = 10_000;

/** Gives a job to one replica at a time. A stalled holder can overlap the next one, so the job must be idempotent. */
export class Lease {
  /** Increases whenever another replica may have held the lease. The job must then drop what it has cached. */
  leaseEpoch = 0;
  private readonly holder: string;
  private readonly now: () => Date;
  private readonly key: ItemKey;
  private readonly documents: DocumentStore<LeaseRecord>;
  private renewedAt = -Infinity;
  private pending: Promise<boolean> | undefined;

  constructor(
    { dynamo, now, isSingleProcess }: { dynamo: Dynamo; now: () => Date; isSingleProcess: boolean },
    table: SharedTable,
    job: string,
  ) {
    // A single process always uses the same holder name, so after a restart it does not wait for its old lease to
    // expire.
    this.holder = isSingleProcess ? 'alone' : randomUUID();
    this.now = now;
    this.key = leaseKey(job);
    this.documents = new DocumentStore(dynamo, table, leaseSchema);
  }

  /** Acquires or renews the lease, and returns whether this replica holds it. Most calls make no request. */
  async acquire(): Promise<boolean> {
    if (this.now().getTime() - this.renewedAt < RENEW_AFTER_MS) return true;
    return (this.pending ??= this.tryAcquire().finally(() => (this.pending = undefined)));
  }

  async release(): Promise<void> {
    if (this.renewedAt === -Infinity) return;
    this.renewedAt = -Infinity;
    const stored = await this.documents.get(this.key);
    if (stored?.value.holder !== this.holder) return;
    await this.documents.commit(
      this.documents.put(this.key, { holder: '', until: 0 }, { expectedVersion: stored.version }),
    );
  }

  private async tryAcquire(): Promise<boolean> {
    const now = this.now().getTime();
    const stored = await this.documents.get(this.key);
    const isHolder = stored?.value.holder === this.holder;
    if (stored && !isHolder && stored.value.until > now) return false;
    const lease = { holder: this.holder, until: now + LEASE_DURATION_MS };
    if (!(await this.documents.commit(this.documents.put(this.key, lease, { expectedVersion: stored?.version ?? 0 }))))
      return false;
    if (!isHolder || this.renewedAt === -Infinity) this.leaseEpoch++;
    this.renewedAt = now;
    return true;
  }
}
