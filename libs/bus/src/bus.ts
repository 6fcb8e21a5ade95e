import type { Topic } from '@crowsnest/contracts';

export interface BusMessage {
  /** Messages with the same key are delivered in order. */
  readonly key: string | null;
  readonly value: Buffer | null;
  readonly headers?: Readonly<Record<string, string>>;
}

export interface BusRecord extends BusMessage {
  readonly topic: Topic;
  readonly partition: number;
  readonly offset: string;
  /** When the record was published, in epoch milliseconds. */
  readonly timestamp: number;
  readonly headers: Readonly<Record<string, string>>;
}

/**
 * Receives the records of one partition, in order. They are committed if it resolves, and redelivered if it rejects.
 * The signal is aborted when the consumer stops or loses the partition.
 */
export type BatchHandler = (records: BusRecord[], signal: AbortSignal) => Promise<void>;

export interface Subscription {
  isReady(): boolean;
  /** Waits for the batch that is being handled. */
  close(): Promise<void>;
}

export interface TailListener {
  /** Called when the listener starts to receive every new record, and again after each interruption. */
  onCaughtUp(): void;
  onRecords(records: BusRecord[]): void;
}

/** The offsets of one partition from `position` up to, but not including, `end`. */
export interface OffsetRange {
  readonly partition: number;
  readonly position: number;
  readonly end: number;
}

/** The records that consumer groups have not committed yet. Reading them does not change any group's offsets. */
export interface Backlog {
  getBacklog(group: string, topic: Topic): Promise<OffsetRange[]>;
  /** Passes each partition's records to `onRecords` in order. */
  readRanges(
    topic: Topic,
    ranges: readonly OffsetRange[],
    onRecords: (records: BusRecord[]) => Promise<void>,
  ): Promise<void>;
}

export async function getLag(backlog: Backlog, group: string, topic: Topic): Promise<number> {
  return (await backlog.getBacklog(group, topic)).reduce((sum, { position, end }) => sum + end - position, 0);
}

/** The interface of both Kafka and the embedded log. Delivery is at least once. */
export interface Bus extends Backlog {
  /** Resolves once every message is durable. After an `UnavailableError`, any of the messages may have been stored. */
  publish(topic: Topic, messages: readonly BusMessage[]): Promise<void>;
  /** Members of a group share a topic's records. A new group starts at the oldest record. */
  subscribe(group: string, topic: Topic, handler: BatchHandler): Subscription;
  /** Delivers every new record to each listener. No offset is stored. */
  tail(topic: Topic, listener: TailListener): Subscription;
  hasActiveMembers(group: string, topic: Topic): Promise<boolean>;
  isReady(): Promise<boolean>;
  /** All subscriptions must be closed before this is called. */
  close(): Promise<void>;
}
