import type { DataSet, RunningServer } from './data-set';
import type { Measure } from './measure';
import type { PeerWorkload } from './peer-workloads';

export interface Workload {
  readonly name: string;
  readonly trial: (server: RunningServer, measure: Measure, dataSet: DataSet) => Promise<number>;
  /** `times` is the target. */
  readonly comparisons?: readonly { readonly peer: PeerWorkload; readonly times?: number }[];
  /** The target, if it is also measured on the bare server that is the ceiling. */
  readonly ceiling?: { readonly trial: (measure: Measure) => Promise<number>; readonly share: number };
  /** Whether it is also measured on ten times the data. */
  readonly runsOnLargeData?: boolean;
}

/** Workloads that are run in turn with each other and with their peers. */
export interface WorkloadGroup {
  readonly seconds: number;
  readonly workloads: readonly Workload[];
}
