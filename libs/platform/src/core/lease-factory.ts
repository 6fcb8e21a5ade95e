import { Lease, type Dynamo } from '@crowsnest/dynamo';
import type { SharedTable } from '@crowsnest/entities';
import type { Clock } from './clock';

/** Creates leases, each of which lets one replica at a time run a job. */
export class LeaseFactory {
  constructor(
    private readonly dynamo: Dynamo,
    private readonly clock: Clock,
    readonly isSingleProcess: boolean,
  ) {}

  create(table: SharedTable, job: string): Lease {
    return new Lease({ dynamo: this.dynamo, now: this.clock.now, isSingleProcess: this.isSingleProcess }, table, job);
  }
}
