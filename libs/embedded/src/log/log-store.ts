import type { Backlog, BusMessage, BusRecord, OffsetRange } from '@crowsnest/bus';
import { MEGABYTE, TOPICS, type Topic } from '@crowsnest/contracts';
import { openLevel, prefixUpperBound, sortableNumber, type Level, type Snapshot } from '../level';
import { RecentRecords } from './recent-records';
import { decodeRecord, encodeRecord } from './record-format';

export interface Append {
  readonly topic: Topic;
  readonly messages: readonly BusMessage[];
}

const MAX_BATCH_BYTES = 8 * MEGABYTE;

const recordKey = (topic: Topic, offset: number): string => `record/${topic}/${sortableNumber(offset)}`;
const endKey = (topic: Topic): string => `end/${topic}`;
const positionKey = (topic: Topic, group: string): string => `position/${topic}/${group}`;

/**
 * Batches grow with the backlog. A large batch of runs lets the tickets service write each repository once for many of
 * them. On the other topics it would only cost memory, once for each consumer.
 */
export function getMaxBatchRecords(topic: Topic): number {
  return topic === TOPICS.workflowRuns ? 10_000 : 1_000;
}

/** The log's layout in LevelDB: each topic is one partition. */
export class LogStore {
  private readonly recent = new Map(Object.values(TOPICS).map((topic) => [topic, new RecentRecords(MAX_BATCH_BYTES)]));
  private readonly trimmedTo = new Map<Topic, number>();

  private constructor(
    readonly level: Level<Buffer>,
    private ends: Map<Topic, number>,
  ) {}

  static async open(path: string): Promise<LogStore> {
    // Records are read in order and resemble each other, so large blocks compress them well and leave little to compact.
    const sizes = { blockSize: 64 * 1024, writeBufferSize: 16 * MEGABYTE, cacheSize: MEGABYTE };
    const level = await openLevel<Buffer>(path, { valueEncoding: 'buffer', ...sizes });
    const ends = Object.values(TOPICS).map((topic) => [topic, Number(level.getSync(endKey(topic)) ?? 0)] as const);
    return new LogStore(level, new Map(ends));
  }

  /** The offset that the next record will get. */
  getEndOffset(topic: Topic): number {
    return this.ends.get(topic) ?? 0;
  }

  /** Must not be called concurrently. */
  async append(appends: readonly Append[], timestamp: number): Promise<void> {
    const ends = new Map(this.ends);
    const writes = new Map<string, Buffer>();
    const added = appends.map(({ topic, messages }) => {
      const first = ends.get(topic) ?? 0;
      ends.set(topic, first + messages.length);
      writes.set(endKey(topic), Buffer.from(String(first + messages.length)));
      const records = messages.map(({ key, value, headers = {} }, index): BusRecord => {
        const record = { topic, partition: 0, offset: String(first + index), timestamp, key, headers, value };
        writes.set(recordKey(topic, first + index), encodeRecord(record));
        return record;
      });
      return { topic, records };
    });
    await this.level.writeDurably(writes);
    this.ends = ends;
    for (const { topic, records } of added) this.recent.get(topic)?.add(records);
  }

  async read(topic: Topic, from: number, end = this.getEndOffset(topic), snapshot?: Snapshot): Promise<BusRecord[]> {
    const isKept = !snapshot && from >= (this.trimmedTo.get(topic) ?? 0);
    const recent = isKept && this.recent.get(topic)?.slice(from, Math.min(end, from + getMaxBatchRecords(topic)));
    if (recent) return recent;

    const iterator = this.level.iterator({
      gte: recordKey(topic, from),
      lt: recordKey(topic, end),
      snapshot,
      highWaterMarkBytes: MAX_BATCH_BYTES,
    });
    try {
      return (await iterator.nextv(getMaxBatchRecords(topic))).map(([key, bytes]) => ({
        topic,
        partition: 0,
        offset: String(Number(key.slice(key.lastIndexOf('/') + 1))),
        ...decodeRecord(bytes),
      }));
    } finally {
      await iterator.close();
    }
  }

  getPosition(topic: Topic, group: string, snapshot?: Snapshot): number {
    return Number(this.level.getSync(positionKey(topic, group), { snapshot }) ?? 0);
  }

  /** Reads the current state, or the snapshot if one is given. */
  backlog(snapshot?: Snapshot): Backlog {
    return {
      getBacklog: async (group, topic): Promise<OffsetRange[]> => {
        const position = this.getPosition(topic, group, snapshot);
        const end = snapshot
          ? Number((await this.level.get(endKey(topic), { snapshot })) ?? 0)
          : this.getEndOffset(topic);
        return [{ partition: 0, position, end }];
      },
      readRanges: async (topic, [range], onRecords): Promise<void> => {
        for (let { position = 0 } = range ?? {}; range && position < range.end;) {
          const records = await this.read(topic, position, range.end, snapshot);
          await onRecords(records);
          position = Number(records.at(-1)?.offset ?? range.end) + 1;
        }
      },
    };
  }

  /** This write is not synced. If it is lost, some records are delivered again. */
  async savePosition(topic: Topic, group: string, position: number): Promise<void> {
    await this.level.enqueueWrite(() => this.level.put(positionKey(topic, group), Buffer.from(String(position))));
  }

  /** Drops records that every known group has passed, except the newest `retained` of the topic. */
  async trim(topic: Topic, retained: number): Promise<void> {
    const groups = positionKey(topic, '');
    const positions = await this.level.values({ gte: groups, lt: prefixUpperBound(groups) }).all();
    const keepFrom = Math.min(this.getEndOffset(topic) - retained, ...positions.map(Number));
    const trimmedTo = this.trimmedTo.get(topic) ?? 0;
    if (keepFrom <= trimmedTo) return;
    const gte = recordKey(topic, trimmedTo);
    const lt = recordKey(topic, keepFrom);
    await this.level.enqueueWrite(() => this.level.clear({ gte, lt }));
    this.trimmedTo.set(topic, keepFrom);
    // No later write falls in this key range, so LevelDB would never compact it by itself.
    await this.level.compactRange(gte, lt);
  }

  close(): Promise<void> {
    return this.level.close();
  }
}
