import type { LogRule } from '@crowsnest/contracts';
import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import { DiagnosisEntities, diagnosisKeys, logRuleListSchema } from '@crowsnest/entities';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';

@Injectable()
export class LogRulesStore {
  private readonly documents: DocumentStore<LogRule[]>;

  constructor(dynamo: Dynamo, { table }: DiagnosisEntities) {
    this.documents = new DocumentStore(dynamo, table, logRuleListSchema);
  }

  /** Oldest first. */
  async list(): Promise<LogRule[]> {
    return (await this.documents.get(diagnosisKeys.logRules))?.value ?? [];
  }

  /** `decide` is called again after a version conflict. */
  change(decide: (rules: LogRule[]) => LogRule[]): Promise<LogRule[]> {
    return retryOnConflict(async () => {
      const { value = [], version = 0 } = (await this.documents.get(diagnosisKeys.logRules)) ?? {};
      const after = decide(value);
      const write = this.documents.put(diagnosisKeys.logRules, after, { expectedVersion: version });
      return (await this.documents.commit(write)) ? after : VERSION_CONFLICT;
    });
  }
}
