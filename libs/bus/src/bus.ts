import type { Topic } from '@crowsnest/contracts';

export interface BusMessage {
  /** Messages with one key keep their order. */
  readonly key: string | null;
  readonly value: Buffer | null;
  readonly headers?: Readonly<Record<string, string>>;
}

export interface BusRecord extends BusMessage {
  readonly topic: Topic;
  readonly partition: number;
  readonly offset: string;
  /** In epoch milliseconds. */
  readonly timestamp: number;
  readonly headers: Readonly<Record<string, string>>;
}

/**
 * Gets records of one partition, in order. They are committed once it resolves, and come again if it rejects.
 * The signal fires when the consumer stops or loses the partition.
 */
export type BatchHandler = (records: BusRecord[], signal: AbortSignal) => Promise<void>;

export interface Subscription {
  isReady(): boolean;
  /** Waits for the batch in hand. */
  close(): Promise<void>;
}

export interface TailListener {
  /** From now on no record is missed. It is called again after any gap. */
  onCaughtUp(): void;
  onRecords(records: BusRecord[]): void;
}

/** The offsets of one partition from `position` up to, but not including, `end`. */
export interface OffsetRange {
  readonly partition: number;
  readonly position: number;
  readonly end: number;
}

/** What groups have not committed yet. Looking at it moves none of them. */
export interface Backlog {
  backlogOf(group: string, topic: Topic): Promise<OffsetRange[]>;
  /** Hands over each partition's records in order. */
  readRanges(
    topic: Topic,
    spans: readonly OffsetRange[],
    onRecords: (records: BusRecord[]) => Promise<void>,
  ): Promise<void>;
}

export async function lagOf(backlog: Backlog, group: string, topic: Topic): Promise<number> {
  return (await backlog.backlogOf(group, topic)).reduce((sum, { position, end }) => sum + end - position, 0);
}

/** Kafka and the embedded log. Delivery is at least once. */
export interface Bus extends Backlog {
  /** Resolves once every message is durable. An `UnavailableError` means that any number of them may be. */
  publish(topic: Topic, messages: readonly BusMessage[]): Promise<void>;
  /** Members of a group share a topic's records. A new group starts at the oldest. */
  subscribe(group: string, topic: Topic, handler: BatchHandler): Subscription;
  /** Each caller gets every new record, and nothing is kept of its place. */
  tail(topic: Topic, listener: TailListener): Subscription;
  hasActiveMembers(group: string, topic: Topic): Promise<boolean>;
  isReady(): Promise<boolean>;
  /** Close subscriptions first. */
  close(): Promise<void>;
}
