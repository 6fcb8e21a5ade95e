import { DocumentStore, Dynamo, type StoredDocument } from '@crowsnest/dynamo';
import {
  rulesVersionSchema,
  storedRuleSchema,
  sweepSchema,
  TicketEntities,
  ticketKeys,
  type StoredRule,
  type Sweep,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { RuleSet } from '../domain/policy/rule-set';

@Injectable()
export class RulesStore {
  private readonly rules: DocumentStore<StoredRule>;
  private readonly versions: DocumentStore<null>;
  private readonly sweeps: DocumentStore<Sweep>;
  private cached = { version: 0, rules: new RuleSet([]) };

  constructor(dynamo: Dynamo, { log }: TicketEntities) {
    this.rules = new DocumentStore(dynamo, log, storedRuleSchema);
    this.versions = new DocumentStore(dynamo, log, rulesVersionSchema);
    this.sweeps = new DocumentStore(dynamo, log, sweepSchema);
  }

  /** Costs one small read, unless a rule has changed. */
  async getCurrent(): Promise<RuleSet> {
    return (await this.getWithVersion()).rules;
  }

  async getWithVersion(): Promise<{ version: number; rules: RuleSet }> {
    const version = (await this.versions.get(ticketKeys.rulesVersion))?.version ?? 0;
    if (version === this.cached.version) return this.cached;
    const stored = await this.rules.list(ticketKeys.rules);
    return (this.cached = { version, rules: new RuleSet(stored.map(({ value }) => value)) });
  }

  /** Without a `rule`, the scope's rule is deleted. Returns false if any rule has changed since `expectedVersion`. */
  async replace(sweep: Sweep, rule: StoredRule | undefined, expectedVersion: number): Promise<boolean> {
    const key = ticketKeys.rule(sweep.scope);
    return this.rules.commit(
      this.versions.put(ticketKeys.rulesVersion, null, { expectedVersion }),
      rule ? this.rules.put(key, rule) : this.rules.delete(key),
      this.sweeps.put(ticketKeys.sweep(expectedVersion + 1), sweep),
    );
  }

  /** Oldest first. */
  listPendingSweeps(): Promise<StoredDocument<Sweep>[]> {
    return this.sweeps.list(ticketKeys.sweeps);
  }

  async deleteSweep({ key }: StoredDocument<Sweep>): Promise<void> {
    await this.sweeps.commit(this.sweeps.delete(key));
  }
}
