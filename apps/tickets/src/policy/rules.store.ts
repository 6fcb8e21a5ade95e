import { DocumentStore, type StoredDocument } from '@crowsnest/dynamo';
import { TicketEntities, ticketKeys } from '@crowsnest/entities';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Rules, type Rule } from './rules';

/** Tickets under this scope are still to be brought into line with a change of its rule. */
export interface Sweep {
  readonly scope: string;
  readonly changedAt: string;
}

@Injectable()
export class RulesStore {
  private readonly rules: DocumentStore<Rule>;
  private readonly versions: DocumentStore<null>;
  private readonly sweeps: DocumentStore<Sweep>;
  private cached = { version: 0, rules: new Rules([]) };

  constructor({ dynamo }: ServiceContext, { log }: TicketEntities) {
    this.rules = new DocumentStore(dynamo, log, z.any());
    this.versions = new DocumentStore(dynamo, log, z.any());
    this.sweeps = new DocumentStore(dynamo, log, z.any());
  }

  /** One small read, unless a rule has changed. */
  async current(): Promise<Rules> {
    return (await this.withVersion()).rules;
  }

  async withVersion(): Promise<{ version: number; rules: Rules }> {
    const version = (await this.versions.get(ticketKeys.rulesVersion))?.version ?? 0;
    if (version === this.cached.version) return this.cached;
    const stored = await this.rules.list(ticketKeys.rules);
    return (this.cached = { version, rules: new Rules(stored.map(({ value }) => value)) });
  }

  /** Without a rule, it deletes the scope's. Returns false if any rule has changed since `expectedVersion`. */
  async replace(sweep: Sweep, rule: Rule | undefined, expectedVersion: number): Promise<boolean> {
    const key = ticketKeys.rule(sweep.scope);
    return this.rules.commit(
      this.versions.put(ticketKeys.rulesVersion, null, { expectedVersion }),
      rule ? this.rules.put(key, rule) : this.rules.delete(key),
      this.sweeps.put(ticketKeys.sweep(expectedVersion + 1), sweep),
    );
  }

  /** Oldest first. */
  pendingSweeps(): Promise<StoredDocument<Sweep>[]> {
    return this.sweeps.list(ticketKeys.sweeps);
  }

  async endSweep({ key }: StoredDocument<Sweep>): Promise<void> {
    await this.sweeps.commit(this.sweeps.delete(key));
  }
}
