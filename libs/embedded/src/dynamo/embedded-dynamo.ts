import { MEGABYTE } from '@crowsnest/contracts';
import { GroupCommit, PeriodicTask } from '@crowsnest/utils';
import type { Logger } from 'pino';
import { openLevel, prefixUpperBound, type Level } from '../level';
import { Catalog, type NeverIndexedKeys } from './catalog';
import { CommittedStore, type ReadView } from './committed-store';
import { runAction, toSdkError } from './dynalite';
import { batchGet, batchWrite, putOrDelete } from './item-operations';
import { EXPIRY_PREFIX, expiryPrefix } from './layout';
import { dynamoError, type Request } from './protocol';
import { RangeReader } from './range-reader';
import { StagingArea } from './staging-area';
import { transact } from './transactions';

type Write = (group: StagingArea) => Promise<void>;

const EXPIRY_INTERVAL_MS = 60_000;
const EXPIRIES_PER_WRITE = 500;

/**
 * DynamoDB for one process. Requests write to a staging area. The requests that were queued together reach
 * LevelDB as one synced batch, so an item, its indexes and its transaction are written atomically.
 */
export class EmbeddedDynamo {
  private readonly writes = new GroupCommit<Write>((writes) => this.commit(writes));
  private readonly committed = new CommittedStore(this.level);
  private readonly expiryTask: PeriodicTask;

  private constructor(
    private readonly level: Level,
    private readonly catalog: Catalog,
    logger: Logger,
  ) {
    this.expiryTask = new PeriodicTask(
      EXPIRY_INTERVAL_MS,
      (signal) => this.removeExpired(new Date(), signal),
      (cause) => logger.warn({ cause }, 'Cannot remove expired items'),
    );
  }

  static async open(path: string, logger: Logger, neverIndexedKeys?: NeverIndexedKeys): Promise<EmbeddedDynamo> {
    const level = await openLevel<string>(path, { writeBufferSize: 16 * MEGABYTE, cacheSize: 16 * MEGABYTE });
    return new EmbeddedDynamo(level, await Catalog.open(level, neverIndexedKeys), logger);
  }

  /** Accepts and returns DynamoDB's JSON as objects, and throws errors with DynamoDB's names. */
  async call(operation: string, request: Request, view?: ReadView): Promise<object> {
    try {
      return await this.run(operation, request, view);
    } catch (error) {
      throw toSdkError(error);
    }
  }

  /** An engine whose `Scan` and `Query` see the tables as they are at this moment, whatever is written later. */
  snapshot(): Pick<EmbeddedDynamo, 'call' | 'close'> {
    const view = this.committed.openView();
    return {
      call: (operation, request) => this.call(operation, request, view),
      close: () => view.snapshot.close(),
    };
  }

  async removeExpired(now: Date, signal?: AbortSignal): Promise<void> {
    const due = { gt: EXPIRY_PREFIX, lt: expiryPrefix(now.getTime() / 1000), limit: EXPIRIES_PER_WRITE };
    while (!signal?.aborted) {
      const pointers = await this.level.keys(due).all();
      if (pointers.length === 0) return;
      await this.write((staging) => pointers.forEach((pointer) => staging.expire(pointer)));
      due.gt = pointers.at(-1) ?? due.lt;
    }
  }

  /** Rewrites LevelDB's files, which otherwise keep overwritten and deleted items for an unknown time. */
  compact(): Promise<void> {
    return this.level.compactRange('', prefixUpperBound(''));
  }

  async close(): Promise<void> {
    await Promise.all([this.expiryTask.stop(), this.writes.idle()]);
    await this.level.close();
  }

  private run(operation: string, request: Request, view?: ReadView): Promise<object> | object {
    switch (operation) {
      case 'BatchGetItem':
        return batchGet(this.committed, this.catalog, request);
      case 'GetItem':
        return runAction(new StagingArea(this.catalog, this.committed), operation, request);
      case 'Query':
      case 'Scan':
        return runAction(new RangeReader(this.committed, this.catalog, operation, view), operation, request);
      case 'PutItem':
      case 'DeleteItem':
        return this.write((staging) => putOrDelete(staging, request));
      case 'UpdateItem':
        return this.write((staging) => runAction(staging, operation, request));
      case 'BatchWriteItem':
        return this.write((staging) => batchWrite(staging, request));
      case 'TransactWriteItems':
        return this.write((staging) => transact(staging, request));
      case 'CreateTable':
        return this.catalog.create(request);
      case 'DescribeTable':
        return { Table: this.catalog.get(request.TableName) };
      case 'ListTables':
        return this.catalog.list();
      case 'DescribeTimeToLive':
        return this.catalog.describeTimeToLive(request);
      case 'UpdateTimeToLive':
        return this.catalog.updateTimeToLive(request);
      default:
        throw dynamoError('UnknownOperationException', `The embedded engine does not serve ${operation}`);
    }
  }

  /** An error is returned only after its group is synced, because it may depend on an earlier write in that group. */
  private async write<T>(work: (staging: StagingArea) => T | Promise<T>): Promise<T> {
    let result!: Promise<T>;
    await this.writes.add(async (group) => {
      const staging = group.overlay();
      result = Promise.resolve(staging).then(work);
      await result.then(
        () => group.merge(staging),
        () => undefined,
      );
    });
    return result;
  }

  private async commit(writes: Write[]): Promise<void> {
    const group = new StagingArea(this.catalog, this.committed);
    await this.level.recover();
    for (const write of writes) await write(group);
    if (group.writes.size > 0) await this.committed.write(group);
  }
}
