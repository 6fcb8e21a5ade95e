import type { BusRecord, Message } from '@crowsnest/bus';
import { MEGABYTE, TOPICS, type Topic } from '@crowsnest/contracts';
import { afterPrefix, openLevel, sortableNumber, writeDurably, type Level } from '../level';
import { decodeRecord, encodeRecord } from './record-format';

export interface Append {
  readonly topic: Topic;
  readonly messages: readonly Message[];
}

/** Batches grow with the backlog, which is what lets a consumer catch up. */
export const MOST_BATCH_RECORDS = 10_000;
const MOST_BATCH_BYTES = 8 * MEGABYTE;

const recordKey = (topic: Topic, offset: number): string => `record/${topic}/${sortableNumber(offset)}`;
const endKey = (topic: Topic): string => `end/${topic}`;
const positionKey = (topic: Topic, group: string): string => `position/${topic}/${group}`;

/** The log's layout in LevelDB: each topic is one partition. */
export class LogStore {
  private constructor(
    private readonly level: Level<Buffer>,
    private ends: Map<Topic, number>,
  ) {}

  static async open(path: string): Promise<LogStore> {
    const level = await openLevel<Buffer>(path, { valueEncoding: 'buffer' });
    const ends = Object.values(TOPICS).map((topic) => [topic, Number(level.getSync(endKey(topic)) ?? 0)] as const);
    return new LogStore(level, new Map(ends));
  }

  /** The offset that the next record will get. */
  endOf(topic: Topic): number {
    return this.ends.get(topic) ?? 0;
  }

  /** One call at a time. */
  async append(appends: readonly Append[], timestamp: number): Promise<void> {
    const ends = new Map(this.ends);
    const writes = new Map<string, Buffer>();
    for (const { topic, messages } of appends) {
      let end = ends.get(topic) ?? 0;
      for (const message of messages) writes.set(recordKey(topic, end++), encodeRecord(message, timestamp));
      ends.set(topic, end);
      writes.set(endKey(topic), Buffer.from(String(end)));
    }
    await writeDurably(this.level, writes);
    this.ends = ends;
  }

  async read(topic: Topic, from: number): Promise<BusRecord[]> {
    const iterator = this.level.iterator({
      gte: recordKey(topic, from),
      lt: recordKey(topic, this.endOf(topic)),
      highWaterMarkBytes: MOST_BATCH_BYTES,
    });
    try {
      return (await iterator.nextv(MOST_BATCH_RECORDS)).map(([key, bytes]) => ({
        topic,
        partition: 0,
        offset: String(Number(key.slice(key.lastIndexOf('/') + 1))),
        ...decodeRecord(bytes),
      }));
    } finally {
      await iterator.close();
    }
  }

  positionOf(topic: Topic, group: string): number {
    return Number(this.level.getSync(positionKey(topic, group)) ?? 0);
  }

  /** Not synced: losing it only means that records come again. */
  async savePosition(topic: Topic, group: string, position: number): Promise<void> {
    await this.level.put(positionKey(topic, group), Buffer.from(String(position)));
  }

  /** Drops records that every known group has passed, except the newest `spare` of the topic. */
  async trim(topic: Topic, spare: number): Promise<void> {
    const groups = positionKey(topic, '');
    const positions = await this.level.values({ gte: groups, lt: afterPrefix(groups) }).all();
    const keepFrom = Math.min(this.endOf(topic) - spare, ...positions.map(Number));
    if (keepFrom > 0) await this.level.clear({ gte: recordKey(topic, 0), lt: recordKey(topic, keepFrom) });
  }

  close(): Promise<void> {
    return this.level.close();
  }
}
