import { logPolicySchema, type LogPolicy } from '@crowsnest/contracts';
import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import { DiagnosisEntities, diagnosisKeys } from '@crowsnest/entities';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';

/** This service's copy of the policy for logs. */
@Injectable()
export class PolicyStore {
  private readonly documents: DocumentStore<LogPolicy>;

  constructor(dynamo: Dynamo, { table }: DiagnosisEntities) {
    this.documents = new DocumentStore(dynamo, table, logPolicySchema);
  }

  async getRules(): Promise<LogPolicy['rules']> {
    return (await this.documents.get(diagnosisKeys.policy))?.value.rules ?? [];
  }

  /** Returns false if the stored policy is as new already. */
  replace(policy: LogPolicy): Promise<boolean> {
    return retryOnConflict(async () => {
      const { value: known, version = 0 } = (await this.documents.get(diagnosisKeys.policy)) ?? {};
      if (known && known.version >= policy.version) return false;
      const write = this.documents.put(diagnosisKeys.policy, policy, { expectedVersion: version });
      return (await this.documents.commit(write)) || VERSION_CONFLICT;
    });
  }
}
