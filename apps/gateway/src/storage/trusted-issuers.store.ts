import { getChangeVerb, type AuditFields } from '@crowsnest/contracts';
import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import { AccountEntities, accountKeys, storedIssuerSchema, type StoredIssuer } from '@crowsnest/entities';
import { AuditLog, type Actor } from '@crowsnest/platform';
import { CachedRead, retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { isEqual } from 'es-toolkit';

/** Bounds how long a change takes to reach another replica. */
const CACHE_TTL_MS = 3_000;

@Injectable()
export class TrustedIssuersStore {
  private readonly documents: DocumentStore<StoredIssuer>;
  private readonly cache = new CachedRead(() => this.list(), CACHE_TTL_MS);

  constructor(
    dynamo: Dynamo,
    { table }: AccountEntities,
    private readonly audit: AuditLog,
  ) {
    this.documents = new DocumentStore(dynamo, table, storedIssuerSchema);
  }

  /** Oldest first. */
  async list(): Promise<StoredIssuer[]> {
    return (await this.documents.list(accountKeys.trustedIssuers)).map(({ value }) => value);
  }

  /** Like `list`, but it may miss what another replica has just changed. */
  listCached(): Promise<StoredIssuer[]> {
    return this.cache.get();
  }

  async get(id: string): Promise<StoredIssuer | undefined> {
    return (await this.documents.get(accountKeys.trustedIssuer(id)))?.value;
  }

  /** Creates, changes or deletes an issuer. `decide` is called again after a version conflict. */
  change<After extends StoredIssuer | undefined>(
    id: string,
    actor: Actor,
    decide: (before: StoredIssuer | undefined) => After,
  ): Promise<After> {
    const key = accountKeys.trustedIssuer(id);
    return retryOnConflict<After>(async () => {
      const stored = await this.documents.get(key);
      const before = stored?.value;
      const after = decide(stored?.value);
      const target = (after ?? before)?.issuer;
      if (target === undefined || isEqual(before, after)) return after;

      const entry: AuditFields = {
        action: `issuer.${getChangeVerb(before, after)}`,
        target,
        targetId: id,
        before,
        after,
      };
      const isCommitted = await this.audit.record(actor, entry, (auditWrites) =>
        this.documents.commit(this.documents.replace(key, stored, after), ...auditWrites),
      );
      this.cache.clear();
      return isCommitted ? after : VERSION_CONFLICT;
    });
  }
}
