import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Worker } from 'node:worker_threads';
import { ReportError, runReadTask, type ReadResults, type ReadTask } from '@crowsnest/extractor';
import { Metrics } from '@crowsnest/platform';
import { errorCode } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import Bottleneck from 'bottleneck';
import type { WorkerReply } from './read-worker';

/** `tools/build.js` puts it beside the bundle. */
const WORKER_FILE = new URL('./read-worker.mjs', import.meta.url);
const MAX_WORKERS = 4;
/** V8 lets garbage pile up in proportion to these limits. A log's memory is bounded, and a report's is not. */
const LOG_LIMITS = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 192 };
const REPORT_LIMITS = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 768 };

/** Runs the extractor on a stream. A large input is read in a worker thread, so that requests are answered meanwhile. */
@Injectable()
export class InputReader {
  /** Reading this much takes less time than starting a thread. */
  maxInlineBytes = 128 * 1024;
  private readonly workers = new Bottleneck({ maxConcurrent: MAX_WORKERS });
  private readonly bytes: ReturnType<Metrics['counter']>;

  constructor(metrics: Metrics) {
    this.bytes = metrics.counter('crowsnest_diagnosis_read_bytes_total', 'Bytes of logs and test reports read', [
      'kind',
    ]);
  }

  /** The number of large inputs that wait for a worker. */
  get waitingCount(): number {
    return this.workers.queued();
  }

  async read<Task extends ReadTask>(task: Task, stream: AsyncIterable<Uint8Array>): Promise<ReadResults[Task['kind']]> {
    const chunks = this.count(stream, task.kind === 'log' ? 'log' : 'report');
    try {
      const start: Uint8Array[] = [];
      for (let length = 0; length <= this.maxInlineBytes;) {
        const { done, value } = await chunks.next();
        if (done) return (await runReadTask(task, start)) as ReadResults[Task['kind']];
        start.push(value);
        length += value.length;
      }
      return (await this.workers.schedule(() => readInWorker(task, start, chunks))) as ReadResults[Task['kind']];
    } finally {
      // This closes the source. It is not awaited, because a source that has stalled would not answer.
      chunks.return().catch(() => undefined);
    }
  }

  private async *count(stream: AsyncIterable<Uint8Array>, kind: string): AsyncGenerator<Uint8Array, void> {
    for await (const chunk of stream) {
      this.bytes.inc({ kind }, chunk.length);
      yield chunk;
    }
  }
}

async function readInWorker(
  task: ReadTask,
  start: readonly Uint8Array[],
  rest: AsyncIterable<Uint8Array>,
): Promise<unknown> {
  const resourceLimits = task.kind === 'log' ? LOG_LIMITS : REPORT_LIMITS;
  const worker = new Worker(WORKER_FILE, { workerData: task, stdin: true, resourceLimits });
  const input = worker.stdin as Writable;
  async function* all(): AsyncGenerator<Uint8Array> {
    yield* start;
    yield* rest;
  }
  try {
    // The worker may reply before the input ends, and the input may fail before the worker replies.
    const replied = once(worker, 'message') as Promise<[WorkerReply]>;
    const [reply] = await Promise.race([replied, pipeline(all(), input).then(() => replied)]);
    if ('result' in reply) return reply.result;
    throw new ReportError(reply.message, reply.isTooLarge);
  } catch (error) {
    if (errorCode(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new ReportError('The test report has too many elements to be read. Split it into several files.', true);
  } finally {
    input.destroy();
    await worker.terminate();
  }
}
