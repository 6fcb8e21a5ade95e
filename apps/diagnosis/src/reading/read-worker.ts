/** The entry point of the worker thread that `InputReader` starts. Its input arrives on its standard input. */
import { parentPort, workerData } from 'node:worker_threads';
import { ReportError, runReadTask, type ReadTask } from '@crowsnest/extractor';

/** An error loses its class on the way to another thread, so the expected one is sent as a message. */
export type WorkerReply = { readonly result: unknown } | Pick<ReportError, 'message' | 'isTooLarge'>;

const reply = await runReadTask(workerData as ReadTask, process.stdin).then(
  (result): WorkerReply => ({ result }),
  (error: unknown): WorkerReply => {
    if (!(error instanceof ReportError)) throw error;
    return { message: error.message, isTooLarge: error.isTooLarge };
  },
);
parentPort?.postMessage(reply);
