import type { Running, Stock } from './data-set';
import type { Sent } from './load';
import type { Peers } from './peer-workloads';

/** Runs the load briefly to warm the server up, and then for the time that counts. */
export type Measure = (load: (seconds: number) => Promise<Sent>) => Promise<Sent>;

/** A peer at one kind of work. Each trial returns a rate. */
export interface Rival {
  readonly name: string;
  readonly trial: (peers: Peers, measure: Measure) => Promise<number>;
}

export interface Work {
  readonly name: string;
  readonly trial: (server: Running, measure: Measure, stock: Stock) => Promise<number>;
  /** `times` is the target. */
  readonly rivals?: readonly { readonly rival: Rival; readonly times?: number }[];
  /** Whether it is also measured on ten times the data. */
  readonly grows?: boolean;
}

/** Works that take turns with each other and with their rivals. */
export interface Heat {
  readonly seconds: number;
  readonly works: readonly Work[];
}
